package dev.lakestream.testing;

import dev.lakestream.internal.registry.SchemaRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * A {@link TestWarehouse} in a folder of its own, for properties, which get no folder from JUnit.
 */
public final class ScratchWarehouse implements AutoCloseable {
  public final TestWarehouse warehouse;

  public ScratchWarehouse() {
    this(SchemaRegistry.NONE);
  }

  public ScratchWarehouse(SchemaRegistry registry) {
    try {
      warehouse = new TestWarehouse(Files.createTempDirectory("warehouse"), registry);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      warehouse.close();
      try (Stream<Path> files = Files.walk(warehouse.folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
