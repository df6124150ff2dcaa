package dev.lakestream.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Jars for the class paths of other processes. */
final class Jars {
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

  static String classPath(List<Path> jars) {
    return jars.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  /** Builds one of src/test/programs as a user would, against a distribution and a bundle. */
  static Path build(String program, List<Path> classPath, Path folder) throws IOException {
    String classes = Files.createTempDirectory(folder, program).toString();
    Path source = SUITE.resolve("src/test/programs").resolve(program + ".java");
    Path jar = folder.resolve(program + ".jar");
    run("javac", "-proc:none", "-cp", classPath(classPath), "-d", classes, source.toString());
    run("jar", "--create", "--file=" + jar, "--main-class=" + program, "-C", classes, ".");
    return jar;
  }

  /** A program of the JDK that runs the tests. */
  static String jdk(String program) {
    return Path.of(System.getProperty("java.home"), "bin", program).toString();
  }

  private static void run(String tool, String... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter printer = new PrintWriter(output);
    int exitCode = ToolProvider.findFirst(tool).orElseThrow().run(printer, printer, arguments);
    assertThat(exitCode).as("exit code of %s, after:%n%s", tool, output).isZero();
  }
}
