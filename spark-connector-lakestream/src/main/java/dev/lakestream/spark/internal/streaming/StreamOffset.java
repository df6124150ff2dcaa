package dev.lakestream.spark.internal.streaming;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.read.LogSlice;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.read.streaming.Offset;

/**
 * The next offset to read in each partition, as a checkpoint stores it. Spark compares offsets by
 * their JSON, so that is sorted.
 */
final class StreamOffset extends Offset {
  static final StreamOffset EMPTY = new StreamOffset(Map.of());

  private static final int VERSION = 1;
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);

  private final Map<String, Positions> streams;

  private record Stored(int version, Map<String, Positions> streams) {}

  private record Positions(String incarnation, Map<Integer, Long> offsets) {
    Positions {
      requireNonNull(incarnation);
      offsets = Map.copyOf(offsets);
      if (offsets.entrySet().stream().anyMatch(each -> each.getKey() < 0 || each.getValue() < 0)) {
        throw new IllegalArgumentException("A partition or an offset is negative");
      }
    }
  }

  private StreamOffset(Map<String, Positions> streams) {
    this.streams = Map.copyOf(streams);
  }

  /** Spark may hand back what it has only read from its log. */
  static StreamOffset of(Offset offset) {
    return offset instanceof StreamOffset ours ? ours : parse(offset.json());
  }

  static StreamOffset parse(String json) {
    int version;
    try {
      version = MAPPER.readTree(json).path("version").asInt();
      if (version == VERSION) {
        Map<String, Positions> streams = MAPPER.readValue(json, Stored.class).streams();
        streams.keySet().forEach(StreamId::parse);
        return new StreamOffset(streams);
      }
    } catch (JsonProcessingException | RuntimeException e) {
      throw CORRUPT.error(
          e,
          "Cannot read the offsets in this query's checkpoint: %s is damaged. Restore the checkpoint, or use a new one.",
          json);
    }
    throw INVALID.error(
        version > VERSION
            ? "Cannot read the offsets in this query's checkpoint: a newer release of the connector wrote %s. Upgrade Lakestream."
            : "Cannot read the offsets in this query's checkpoint: another source wrote %s. Use a new checkpoint location, and option 'startingOffsets' to carry on from there.",
        json);
  }

  @Override
  public String json() {
    try {
      return MAPPER.writeValueAsString(new Stored(VERSION, streams));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<StreamRef> streams() {
    return new TreeMap<>(streams)
        .entrySet().stream()
            .map(
                each -> new StreamRef(StreamId.parse(each.getKey()), each.getValue().incarnation()))
            .toList();
  }

  /** By partition. Empty for a stream that it does not know, even under a name that it does. */
  Map<Integer, Long> offsets(StreamRef stream) {
    Positions known = streams.get(stream.id().toString());
    return known != null && known.incarnation().equals(stream.incarnation())
        ? known.offsets()
        : Map.of();
  }

  /** A partition that is new since then is read from its first offset. */
  long offset(StreamRef stream, int partition) {
    return offsets(stream).getOrDefault(partition, 0L);
  }

  /** Moves these partitions, and keeps the others. */
  StreamOffset with(Map<StreamRef, Map<Integer, Long>> moved) {
    Map<String, Positions> after = new HashMap<>(streams);
    moved.forEach(
        (stream, offsets) -> {
          Map<Integer, Long> merged = new HashMap<>(offsets(stream));
          merged.putAll(offsets);
          after.put(stream.id().toString(), new Positions(stream.incarnation(), merged));
        });
    return new StreamOffset(after);
  }

  /** Moves each slice's partition to that slice's end. */
  StreamOffset after(List<LogSlice> slices) {
    return with(
        slices.stream()
            .collect(
                Collectors.groupingBy(
                    slice -> slice.stream().ref(),
                    Collectors.toMap(LogSlice::partition, LogSlice::until))));
  }

  StreamOffset without(StreamRef stream) {
    Map<String, Positions> after = new HashMap<>(streams);
    after.remove(stream.id().toString());
    return new StreamOffset(after);
  }
}
