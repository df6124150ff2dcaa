package dev.lakestream.internal.store.local;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.sqlite.SQLiteConfig;

/**
 * Keeps two copies of SQLite in one JVM from opening the same file.
 *
 * <p>Each class loader that loads the driver gets its own native library. File locks belong to the
 * process, so the copies do not exclude each other, and they overwrite each other's commits. Claims
 * are system properties because all class loaders share those.
 */
final class SqliteFileClaim {
  private static final String PREFIX = "dev.lakestream.sqlite.open.";
  private static final String THIS_COPY = System.identityHashCode(SQLiteConfig.class) + ".";

  private final String property = PREFIX + THIS_COPY + UUID.randomUUID();

  SqliteFileClaim(Path file) throws IOException {
    String path = file.toFile().getCanonicalPath();
    synchronized (System.getProperties()) {
      for (String name : System.getProperties().stringPropertyNames()) {
        boolean otherCopy = name.startsWith(PREFIX) && !name.startsWith(PREFIX + THIS_COPY);
        if (otherCopy && path.equals(System.getProperty(name))) {
          throw INVALID.error(
              "Metadata file %s is open in another class loader of this JVM, and SQLite cannot"
                  + " share it safely that way. Put the connector jar on the engine's own class"
                  + " path, such as Flink's lib folder, instead of shipping it with each job."
                  + " For a job that must ship it, as the materialization job does, also set"
                  + " Flink's classloader.parent-first-patterns.additional to org.sqlite.",
              file);
        }
      }
      System.setProperty(property, path);
    }
  }

  void release() {
    System.clearProperty(property);
  }
}
