package dev.lakestream.flink;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.source.OffsetRule;
import java.util.HashMap;
import java.util.Map;

/**
 * Where a {@link LakestreamSource} starts or stops in each partition. It is turned into offsets
 * once, when the job first starts. A stopping offset is the first that is not read.
 */
public final class OffsetsInitializer {
  /** What a cursor stands for in a partition that does not have it, as Kafka's reset strategy. */
  public enum MissingCursor {
    /** As {@link #earliest()}. */
    EARLIEST,
    /** As {@link #latest()}. */
    LATEST,
    /** The job fails. */
    FAIL
  }

  final OffsetRule rule;

  private OffsetsInitializer(OffsetRule rule) {
    this.rule = rule;
  }

  /** The first offset that has not been trimmed. */
  public static OffsetsInitializer earliest() {
    return new OffsetsInitializer(new OffsetRule.Earliest());
  }

  /** The offset that the next record will get. */
  public static OffsetsInitializer latest() {
    return new OffsetsInitializer(new OffsetRule.Latest());
  }

  /** The first record with this timestamp or a later one; if there is none, {@link #latest()}. */
  public static OffsetsInitializer timestamp(long epochMillis) {
    return new OffsetsInitializer(new OffsetRule.AtTimestamp(epochMillis));
  }

  /** Where the named cursor is; {@link #earliest()} in a partition that does not have it. */
  public static OffsetsInitializer cursor(String name) {
    return cursor(name, MissingCursor.EARLIEST);
  }

  /** This only reads the cursor. {@link LakestreamSourceBuilder#setCursor} moves one. */
  public static OffsetsInitializer cursor(String name, MissingCursor missing) {
    return new OffsetsInitializer(
        new OffsetRule.AtCursor(name, OffsetRule.Reset.valueOf(missing.name())));
  }

  /**
   * Offsets by stream and partition, such as {@code Map.of("shop.orders", Map.of(0, 42L))}. A
   * partition that is not listed gets {@link #earliest()}: a source that starts there reads all of
   * it, and one that stops there reads none.
   */
  public static OffsetsInitializer offsets(Map<String, Map<Integer, Long>> offsets) {
    Map<StreamId, Map<Integer, Long>> byStream = new HashMap<>();
    offsets.forEach((stream, given) -> byStream.put(StreamId.parse(stream), Map.copyOf(given)));
    return new OffsetsInitializer(new OffsetRule.Specific(byStream));
  }
}
