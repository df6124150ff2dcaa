package dev.lakestream.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.facade.BatchRecord;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.wal.WalEntry;
import dev.lakestream.internal.wal.WalObject;
import dev.lakestream.testing.WarehouseTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Runs our whole read and write paths on Ursa's format vectors, in the folder that ursa.vectors
 * names.
 */
class UrsaIndexVectorsTest extends WarehouseTest {
  private static final HexFormat HEX = HexFormat.of();

  private Path folder;

  @BeforeEach
  void findFolder() {
    String name = System.getProperty("ursa.vectors", "");
    assumeTrue(!name.isEmpty(), "Set -Dursa.vectors to a folder of Ursa's format vectors");
    folder = Path.of(name);
  }

  private JsonNode load(String file) throws IOException {
    JsonNode vectors = new ObjectMapper().readTree(folder.resolve(file).toFile());
    assertThat(vectors).isNotEmpty();
    return vectors;
  }

  private byte[] object(String location) throws IOException {
    return Files.readAllBytes(folder.resolve("wal").resolve(location));
  }

  private static StreamDescriptor streamOf(long logId) {
    return new StreamDescriptor(
        StreamId.parse("vectors"),
        "vectors",
        List.of(logId),
        List.of(StreamSchema.parse("v BYTES")),
        Map.of(),
        null,
        Map.of(),
        false,
        null,
        null);
  }

  @Test
  void ourReaderReturnsEveryRecord() throws IOException {
    for (JsonNode put : load("index.json")) {
      String location = put.at("/decoded/location").asText();
      warehouse.storage().objects().put(WalSection.objectKey(location), object(location));
      MetadataStore.Entry entry =
          warehouse
              .storage()
              .metadata()
              .append(
                  IndexKey.sequence(put.get("logId").asLong()),
                  HEX.parseHex(put.get("valueHex").asText()),
                  put.at("/sequenceDeltas/0").asLong(),
                  put.at("/sequenceDeltas/1").asLong());
      assertThat(entry.key().path()).isEqualTo(put.get("key").asText());
    }
    for (JsonNode log : load("records.json")) {
      List<String> expected =
          log.get("entries")
              .valueStream()
              .flatMap(entry -> entry.get("records").valueStream())
              .map(
                  r ->
                      String.join(
                          " ",
                          r.get("offset").asText(),
                          r.get("timestamp").asText(),
                          r.get("keyHex").asText(),
                          r.get("valueHex").asText(),
                          r.get("headers")
                              .valueStream()
                              .map(h -> h.get("key").asText() + "=" + h.get("valueHex").asText())
                              .toList()
                              .toString()))
              .toList();
      assertThat(read(streamOf(log.get("logId").asLong()), log.get("endOffset").asLong()))
          .isEqualTo(expected);
    }
  }

  private List<String> read(StreamDescriptor stream, long until) {
    List<String> records = new ArrayList<>();
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(warehouse.storage(), TrimPolicy.FAIL, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, 0, 0, until));
      for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
        for (int row = 0; step.batch() != null && row < step.batch().size(); row++) {
          StreamRecord r = new BatchRecord(stream.log(0), step.batch(), row);
          records.add(
              r.offset()
                  + " "
                  + r.timestampMillis()
                  + " "
                  + hex(r.key())
                  + " "
                  + hex(r.value())
                  + " "
                  + r.headers().stream().map(h -> h.key() + "=" + hex(h.value())).toList());
        }
      }
    }
    return records;
  }

  @Test
  void ourWritersIndexValuesMatchOnceOurExtrasAreLeftOut() throws IOException {
    Map<String, List<JsonNode>> putsByObject =
        load("index.json")
            .valueStream()
            .collect(Collectors.groupingBy(put -> put.at("/decoded/location").asText()));
    for (Map.Entry<String, List<JsonNode>> puts : putsByObject.entrySet()) {
      byte[] object = object(puts.getKey());
      List<PendingSection> sections =
          puts.getValue().stream().map(put -> section(object, put.get("logId").asLong())).toList();
      List<String> ours =
          WalUploads.upload(warehouse.storage(), streamOf(0), puts.getKey(), sections).stream()
              .map(section -> hex(section.toIndexValue(0, 0).withExtras(Map.of()).toBytes()))
              .toList();
      assertThat(ours)
          .isEqualTo(puts.getValue().stream().map(put -> put.get("valueHex").asText()).toList());
    }
  }

  private static PendingSection section(byte[] object, long logId) {
    PendingSection section = new PendingSection(streamOf(logId).log(0));
    for (WalObject.EntryRange entry : WalObject.locate(object, logId)) {
      byte[] payload =
          Arrays.copyOfRange(object, entry.position(), entry.position() + entry.length());
      section.entries.add(new WalEntry(payload, entry.recordCount(), 0, 0));
    }
    return section;
  }

  private static String hex(byte[] bytes) {
    return bytes == null ? "null" : HEX.formatHex(bytes);
  }
}
