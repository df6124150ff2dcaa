package dev.lakestream.e2e;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Jars for the class paths of other processes. */
public final class Jars {
  private static final Path SUITE = Command.PROJECT.resolve("e2e-tests/suite");

  private Jars() {}

  static List<Path> in(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  /** What a user of that engine might have beside our bundle. The build copies them here. */
  static List<Path> neighbours(String engine) throws IOException {
    return in(SUITE.resolve("target/neighbours").resolve(engine));
  }

  /** The engine and our thin jars, as the launcher has them. */
  static List<Path> ofRunner(String engine) throws IOException {
    Path listing = Command.PROJECT.resolve("examples/" + engine + "-runner/target/classpath.txt");
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(Files.readString(listing))
        .map(Path::of)
        .toList();
  }

  static String classPath(List<Path> jars) {
    return jars.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  /** The jar of the package {@code dev.lakestream.programs}. */
  public static Path programs() {
    String name = "lakestream-e2e-programs-" + System.getProperty("project.version") + "-tests.jar";
    return Command.PROJECT.resolve("e2e-tests/programs/target").resolve(name);
  }

  /** The bundle of the ClickHouse and OpenSearch targets. */
  static Path targets() {
    String name = "lakestream-targets-" + System.getProperty("project.version") + "-bundle.jar";
    return Command.PROJECT.resolve("materialization-jobs/targets/target").resolve(name);
  }

  static Path exampleTarget() {
    return Command.PROJECT.resolve(
        "examples/custom-target/target/lakestream-custom-target-example.jar");
  }

  /** A program of the JDK that runs the tests. */
  static String jdk(String program) {
    return Path.of(System.getProperty("java.home"), "bin", program).toString();
  }
}
