package dev.lakestream.testing;

import static java.lang.annotation.RetentionPolicy.RUNTIME;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** What releases have stored. A module keeps it as {@code src/test/frozen/RELEASE/NAME.zip}. */
public final class Frozen {
  private static final Path ROOT = Path.of("src", "test", "frozen");

  /** Stores something as this version does, and freezes it. */
  @Test
  @EnabledIfSystemProperty(
      named = "freeze",
      matches = ".+",
      disabledReason = "It makes a new release's fixture, with -Dfreeze=RELEASE")
  @Retention(RUNTIME)
  public @interface Maker {}

  private Frozen() {}

  /** Each release's zip of that name. */
  public static List<Path> all(String name) throws IOException {
    try (Stream<Path> files = Files.walk(ROOT)) {
      return files.filter(file -> file.endsWith(name + ".zip")).sorted().toList();
    }
  }

  public static void thaw(Path zip, Path folder) throws IOException {
    try (FileSystem content = FileSystems.newFileSystem(zip)) {
      copyFiles(content.getPath("/"), folder);
    }
  }

  public static void freeze(Path folder, String name) throws IOException {
    Path zip =
        Files.createDirectories(ROOT.resolve(System.getProperty("freeze"))).resolve(name + ".zip");
    if (Files.exists(zip)) {
      throw new FileAlreadyExistsException(zip + ": what a release has stored never changes");
    }
    try (FileSystem content = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
      copyFiles(folder, content.getPath("/"));
    }
  }

  private static void copyFiles(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = to.resolve(from.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }
}
