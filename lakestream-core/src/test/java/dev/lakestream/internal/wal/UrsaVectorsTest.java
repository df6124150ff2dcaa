package dev.lakestream.internal.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.index.IndexValue.FileType;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.wal.WalObject.EntryRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds our formats to data that Ursa's encoders made, in the folder that ursa.vectors names. */
class UrsaVectorsTest {
  private static final HexFormat HEX = HexFormat.of();

  private Path folder;

  private record Entry(long baseOffset, int size, int recordCount, List<SimpleRecord> records) {}

  @BeforeEach
  void findFolder() {
    String name = System.getProperty("ursa.vectors", "");
    assumeTrue(!name.isEmpty(), "Set -Dursa.vectors to a folder of Ursa's format vectors");
    folder = Path.of(name);
  }

  @Test
  void readsEveryRecordOfEveryWalObject() throws IOException {
    Map<Long, List<Entry>> expected = new HashMap<>();
    for (JsonNode log : load("records.json")) {
      expected.put(
          log.get("logId").asLong(),
          log.get("entries").valueStream().map(UrsaVectorsTest::entry).toList());
    }

    Map<Long, List<Entry>> actual = new HashMap<>();
    for (JsonNode put : load("index.json")) {
      IndexKey key = IndexKey.parse(Key.of(put.get("key").asText()));
      IndexValue value = IndexValue.parse(bytes(put.get("valueHex")));
      byte[] object = Files.readAllBytes(folder.resolve("wal").resolve(value.location()));
      long offset = key.endOffset() - value.recordCount();
      for (EntryRange range : WalObject.locate(object, key.logId())) {
        BatchReader reader = new BatchReader(object, range.position(), range.length(), offset);
        actual
            .computeIfAbsent(key.logId(), id -> new ArrayList<>())
            .add(new Entry(offset, range.length(), range.recordCount(), Batches.read(reader)));
        offset = reader.nextOffset();
      }
      assertThat(offset).isEqualTo(key.endOffset());
    }
    assertThat(actual).isEqualTo(expected);
  }

  @Test
  void rebuildsIndexKeys() throws IOException {
    Map<Long, IndexKey> tails = new HashMap<>();
    for (JsonNode put : load("index.json")) {
      long logId = put.get("logId").asLong();
      String partitionKey = put.get("partitionKey").asText();
      JsonNode deltas = put.get("sequenceDeltas");
      IndexKey tail = tails.getOrDefault(logId, new IndexKey(logId, 0, 0));
      IndexKey key =
          new IndexKey(
              logId,
              tail.endOffset() + deltas.get(0).asLong(),
              tail.cumulativeSize() + deltas.get(1).asLong());
      tails.put(logId, key);

      Key stored = new Key(put.get("key").asText(), partitionKey);
      assertThat(key.toKey()).isEqualTo(stored);
      assertThat(IndexKey.parse(stored)).isEqualTo(key);
      assertThat(IndexKey.sequence(logId))
          .isEqualTo(new Key(put.get("putKey").asText(), partitionKey));
    }
  }

  @Test
  void rebuildsIndexValuesByteForByte() throws IOException {
    for (String file : List.of("index.json", "compaction.json")) {
      for (JsonNode put : load(file)) {
        IndexValue value = value(put.get("decoded"));
        assertThat(HEX.formatHex(value.toBytes())).isEqualTo(put.get("valueHex").asText());
        assertThat(IndexValue.parse(bytes(put.get("valueHex")))).isEqualTo(value);
      }
    }
  }

  @Test
  void packsEntryOffsetsByteForByte() throws IOException {
    for (JsonNode vector : load("entry-offsets.json")) {
      List<Integer> totals = integers(vector.get("entryOffsets"));
      int last = totals.get(totals.size() - 1);
      IndexValue value =
          new IndexValue("x", FileType.RAW, true, last, 1, 1, -1, totals.size(), totals, Map.of());
      // With no extras, the packed totals are the last bytes of the value.
      assertThat(value.toBytes()).endsWith(bytes(vector.get("payloadHex")));
      assertThat(IndexValue.parse(value.toBytes()).entryOffsets()).isEqualTo(totals);
    }
  }

  @Test
  void refusesStringValuesByVersion() throws IOException {
    for (JsonNode vector : load("string-values.json")) {
      assertThatExceptionOfType(LakestreamException.class)
          .isThrownBy(() -> IndexValue.parse(vector.get("value").asText().getBytes(UTF_8)))
          .withMessageContaining("version " + vector.get("version").asInt() + " format");
    }
  }

  private JsonNode load(String file) throws IOException {
    JsonNode vectors = new ObjectMapper().readTree(folder.resolve(file).toFile());
    assertThat(vectors).as(file).isNotEmpty();
    return vectors;
  }

  private static Entry entry(JsonNode entry) {
    return new Entry(
        entry.get("baseOffset").asLong(),
        entry.get("size").asInt(),
        entry.get("recordCount").asInt(),
        entry.get("records").valueStream().map(UrsaVectorsTest::kafkaRecord).toList());
  }

  private static SimpleRecord kafkaRecord(JsonNode record) {
    return new SimpleRecord(
        record.get("timestamp").asLong(),
        bytes(record.get("keyHex")),
        bytes(record.get("valueHex")),
        record
            .get("headers")
            .valueStream()
            .map(h -> new RecordHeader(h.get("key").asText(), bytes(h.get("valueHex"))))
            .toArray(RecordHeader[]::new));
  }

  private static IndexValue value(JsonNode decoded) {
    Map<String, String> extras = new HashMap<>();
    decoded.get("extraData").forEachEntry((key, text) -> extras.put(key, text.asText()));
    return new IndexValue(
        decoded.get("location").asText(),
        FileType.valueOf(decoded.get("fileType").asText()),
        decoded.get("indexType").asText().equals("COMPACT"),
        decoded.get("messageCount").asInt(),
        decoded.get("entrySizeBytes").asLong(),
        decoded.get("fileSize").asLong(),
        decoded.get("offsetInFile").asLong(),
        decoded.get("entryCount").asInt(),
        integers(decoded.get("entryOffsets")),
        extras);
  }

  private static List<Integer> integers(JsonNode array) {
    return array.valueStream().map(JsonNode::asInt).toList();
  }

  private static byte[] bytes(JsonNode hex) {
    return hex.isNull() ? null : HEX.parseHex(hex.asText());
  }
}
