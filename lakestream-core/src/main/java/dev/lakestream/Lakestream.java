package dev.lakestream;

import dev.lakestream.api.StreamCatalog;
import dev.lakestream.internal.facade.WarehouseCatalog;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Map;

/**
 * Opens a warehouse from plain Java, with no engine.
 *
 * <pre>{@code
 * try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", "/data/lake"))) {
 *   StreamId orders = StreamId.parse("default.orders");
 *   catalog.createStream(orders, "id BIGINT, amount DECIMAL(12,2)", Map.of("partitions", "8"));
 *   try (StreamWriter writer = catalog.openWriter(orders)) {
 *     writer.write(Message.of("{\"id\":1,\"amount\":9.99}".getBytes(UTF_8))).join();
 *   }
 * }
 * }</pre>
 */
public final class Lakestream {
  private Lakestream() {}

  /** Opens the warehouse that the catalog options name, setting it up if it is new. */
  public static StreamCatalog open(Map<String, String> options) {
    return new WarehouseCatalog(Warehouse.open(WarehouseConfig.of(options)));
  }
}
