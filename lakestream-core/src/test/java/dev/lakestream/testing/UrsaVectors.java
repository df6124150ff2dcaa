package dev.lakestream.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.api.Header;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A set of Ursa's format vectors, in the folder that the system property {@code ursa.vectors}
 * names: WAL objects, index puts, index swaps with their Parquet files, and the records that all
 * this holds.
 */
public final class UrsaVectors {
  private static final HexFormat HEX = HexFormat.of();
  private static final Pattern TOPIC_STREAM = Pattern.compile("default/(.+)-topic-id-(.{22})");

  private final Path folder;

  private UrsaVectors(Path folder) {
    this.folder = folder;
  }

  /** Skips the calling test if there are none. */
  public static UrsaVectors assumePresent() {
    String name = System.getProperty("ursa.vectors", "");
    assumeTrue(!name.isEmpty(), "Set -Dursa.vectors to a folder of Ursa's format vectors");
    return new UrsaVectors(Path.of(name));
  }

  /** The items of one of its JSON files, of which there is at least one. */
  public List<JsonNode> load(String file) {
    try {
      List<JsonNode> items =
          new ObjectMapper().readTree(folder.resolve(file).toFile()).valueStream().toList();
      assertThat(items).as(file).isNotEmpty();
      return items;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] walObject(String location) {
    return read(folder.resolve("wal").resolve(location));
  }

  /**
   * A record as one line, so that any reader's records can be compared with {@link #expected()}.
   */
  public static String line(
      String topic,
      int partition,
      long offset,
      long timestamp,
      boolean logAppendTime,
      byte[] key,
      byte[] value,
      List<Header> headers) {
    return String.join(
        " ",
        topic,
        "" + partition,
        "" + offset,
        "" + timestamp,
        logAppendTime ? "LogAppendTime" : "CreateTime",
        hex(key),
        hex(value),
        headers.stream()
            .map(header -> header.key() + "=" + hex(header.value()))
            .toList()
            .toString());
  }

  /** Every record of every topic. */
  public List<String> expected() {
    return expected(UnaryOperator.identity());
  }

  /** The same for a reader that cannot show headers as they are, as one that gives a map. */
  public List<String> expected(UnaryOperator<List<Header>> headerView) {
    List<String> lines = new ArrayList<>();
    Map<Long, JsonNode> logs =
        load("records.json").stream()
            .collect(Collectors.toMap(log -> log.get("logId").asLong(), log -> log));
    logsByStream()
        .forEach(
            (stream, logIds) -> {
              for (int partition = 0; partition < logIds.size(); partition++) {
                for (JsonNode entry : logs.get(logIds.get(partition)).get("entries")) {
                  for (JsonNode record : entry.get("records")) {
                    List<Header> headers =
                        record
                            .get("headers")
                            .valueStream()
                            .map(h -> new Header(h.get("key").asText(), bytes(h.get("valueHex"))))
                            .toList();
                    lines.add(
                        line(
                            parse(stream).group(1),
                            partition,
                            record.get("offset").asLong(),
                            record.get("timestamp").asLong(),
                            record.get("timestampType").asText().equals("LogAppendTime"),
                            bytes(record.get("keyHex")),
                            bytes(record.get("valueHex")),
                            headerView.apply(headers)));
                  }
                }
              }
            });
    return lines;
  }

  /** By topic name, the log of each partition. */
  public Map<String, List<Long>> topics() {
    Map<String, List<Long>> topics = new TreeMap<>();
    logsByStream().forEach((stream, logIds) -> topics.put(parse(stream).group(1), logIds));
    return topics;
  }

  /**
   * Loads the vectors into the cluster, and runs the check before the swaps, with each half done,
   * and after them, when the WAL objects that they replace are gone.
   */
  public void replay(UrsaCluster cluster, Consumer<String> checkStage) {
    logsByStream()
        .forEach(
            (stream, logIds) ->
                cluster.createTopic(
                    parse(stream).group(1), parse(stream).group(2), logIds, Map.of()));
    List<JsonNode> puts = load("index.json");
    for (JsonNode put : puts) {
      String location = put.at("/decoded/location").asText();
      cluster.wal.put(location, walObject(location));
      Key sequence = new Key(put.get("putKey").asText(), put.get("partitionKey").asText());
      MetadataStore.Entry entry =
          cluster.storage.append(
              sequence,
              bytes(put.get("valueHex")),
              put.at("/sequenceDeltas/0").asLong(),
              put.at("/sequenceDeltas/1").asLong());
      assertThat(entry.key().path()).isEqualTo(put.get("key").asText());
    }
    checkStage.accept("before the swaps");

    List<JsonNode> swaps = load("compaction.json");
    for (JsonNode swap : swaps) {
      for (JsonNode file : swap.get("files")) {
        String key = swap.get("stream").asText() + "/" + file.get("file").asText();
        for (String object : List.of(key, key.replaceFirst("\\.parquet$", ".index"))) {
          cluster.compacted.put(object, read(folder.resolve("compacted").resolve(object)));
        }
      }
      cluster.storage.put(key(swap, "putKey"), bytes(swap.get("valueHex")));
    }
    checkStage.accept("midway through the swaps");

    swaps.forEach(
        swap ->
            cluster.storage.deleteRange(key(swap, "deleteRangeFrom"), key(swap, "deleteRangeTo")));
    puts.stream()
        .collect(Collectors.groupingBy(put -> put.at("/decoded/location").asText()))
        .forEach(
            (location, uses) -> {
              if (uses.stream()
                  .allMatch(put -> swaps.stream().anyMatch(swap -> replaces(swap, put)))) {
                cluster.wal.delete(location);
              }
            });
    checkStage.accept("after the swaps");
  }

  private static boolean replaces(JsonNode swap, JsonNode put) {
    IndexKey key = IndexKey.parse(Key.of(put.get("key").asText()));
    return key.logId() == swap.get("logId").asLong()
        && key.endOffset() > swap.get("startOffset").asLong()
        && key.endOffset() <= swap.get("endOffset").asLong();
  }

  /**
   * The vectors have no catalog. Swaps name their streams; every other log gets a topic of its own.
   */
  private Map<String, List<Long>> logsByStream() {
    Map<Long, String> named = new HashMap<>();
    load("compaction.json")
        .forEach(swap -> named.put(swap.get("logId").asLong(), swap.get("stream").asText()));
    return load("records.json").stream()
        .map(log -> log.get("logId").asLong())
        .collect(
            Collectors.groupingBy(
                id -> named.getOrDefault(id, "default/log" + id + "-topic-id-" + "A".repeat(22)),
                TreeMap::new,
                Collectors.toList()));
  }

  private static Matcher parse(String stream) {
    Matcher parts = TOPIC_STREAM.matcher(stream);
    assertThat(parts.matches()).as("%s is a topic's stream", stream).isTrue();
    return parts;
  }

  private static Key key(JsonNode swap, String field) {
    return new Key(swap.get(field).asText(), swap.get("logId").asText());
  }

  private static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] bytes(JsonNode hex) {
    return hex.isNull() ? null : HEX.parseHex(hex.asText());
  }

  public static String hex(byte[] bytes) {
    return bytes == null ? "null" : HEX.formatHex(bytes);
  }
}
