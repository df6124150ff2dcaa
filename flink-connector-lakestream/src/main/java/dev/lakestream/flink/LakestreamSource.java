package dev.lakestream.flink;

import dev.lakestream.flink.internal.source.RecordReading;
import dev.lakestream.flink.internal.source.ScanSource;
import dev.lakestream.flink.internal.source.SourceSettings;

/**
 * Reads streams straight from their warehouse: compacted history first, then the write-ahead log.
 * Each element has its record's timestamp.
 *
 * <pre>{@code
 * LakestreamSource<String> source =
 *     LakestreamSource.<String>builder()
 *         .setWarehouse("/data/lake")
 *         .setStreams("shop.orders")
 *         .setValueOnlyDeserializer(new SimpleStringSchema())
 *         .build();
 * }</pre>
 */
public final class LakestreamSource<T> extends ScanSource<T> {
  private static final long serialVersionUID = 1L;

  LakestreamSource(SourceSettings settings, RecordDeserializer<T> deserializer) {
    super(settings, new RecordReading<>(deserializer));
  }

  /** Starts a source of elements of type {@code T}. */
  public static <T> LakestreamSourceBuilder<T> builder() {
    return new LakestreamSourceBuilder<>();
  }
}
