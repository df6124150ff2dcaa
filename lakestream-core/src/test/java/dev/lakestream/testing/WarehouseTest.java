package dev.lakestream.testing;

import dev.lakestream.api.LakestreamException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new {@link TestWarehouse}. */
public abstract class WarehouseTest {
  protected TestWarehouse warehouse;

  @BeforeEach
  void openWarehouse(@TempDir Path folder) {
    warehouse = new TestWarehouse(folder);
  }

  @AfterEach
  void closeWarehouse() throws IOException {
    warehouse.close();
  }

  protected static void assertFails(
      LakestreamException.Kind kind, Runnable action, String... messageParts) {
    Failures.assertFails(kind, action, messageParts);
  }
}
