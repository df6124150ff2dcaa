package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's Maven project, built on the thin jars and their POMs. */
class OutsideProjectIT {
  private static final String VERSION = System.getProperty("project.version");

  @TempDir Path repository;
  @TempDir Path project;

  @Test
  void itBuildsAndRuns() throws Exception {
    install("", "lakestream-parent");
    install("lakestream-core/module-spi", "lakestream-module-spi");
    install("lakestream-core", "lakestream-core");
    Files.writeString(project.resolve("pom.xml"), block("xml"));
    Path sources = Files.createDirectories(project.resolve("src/main/java"));
    Files.writeString(sources.resolve("Example.java"), block("java"));

    run(
        Command.PROJECT.resolve("mvnw").toString(),
        "--batch-mode",
        "-Dmaven.repo.local=" + repository,
        "-Dmaven.repo.local.tail=" + System.getProperty("maven.repository"),
        "-Dmdep.outputFile=classpath",
        "compile",
        "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath");
    String classpath = "target/classes:" + Files.readString(project.resolve("classpath"));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    assertThat(classpath).contains(repository.toString());
    assertThat(run(java, "-cp", classpath, "Example")).isEqualTo(block("text"));
  }

  /** As {@code mvn install} does, which would change the user's own repository. */
  private void install(String module, String artifact) throws IOException {
    Path source = Command.PROJECT.resolve(module);
    Path target = repository.resolve("dev/lakestream").resolve(artifact).resolve(VERSION);
    String name = artifact + "-" + VERSION;
    Files.copy(source.resolve("pom.xml"), Files.createDirectories(target).resolve(name + ".pom"));
    if (!module.isEmpty()) {
      Files.copy(source.resolve("target/" + name + ".jar"), target.resolve(name + ".jar"));
    }
  }

  private String run(String... command) throws Exception {
    return new Command(project, Map.of(), List.of(command)).await().succeeded().out();
  }

  private static String block(String language) throws IOException {
    String page = Files.readString(Command.PROJECT.resolve("docs/java-api.md"));
    return page.split("```" + language + "\n", -1)[1].split("```", -1)[0];
  }
}
