package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.testing.Failures.assertFails;
import static dev.lakestream.testing.StubRegistry.avroRecord;
import static dev.lakestream.testing.StubRegistry.framed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.RowEncoder;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.StubRegistry.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class SubjectStreamsTest extends RegistryTest {
  @Test
  void anAvroSubjectGivesItsColumnsThroughNestedReferences() {
    registry.register("leaf", "AVRO", avroRecord(ID).replace("\"R\"", "\"Leaf\""));
    registry.register(
        "a b/ü+",
        "AVRO",
        avroRecord("{'name':'leaf','type':'Leaf'}").replace("\"R\"", "\"Branch\""),
        new Reference("Leaf", "leaf", 1));
    int id =
        registry.register(
            SUBJECT,
            "AVRO",
            avroRecord("{'name':'branch','type':'Branch'}"),
            new Reference("Branch", "a b/ü+", 1));

    assertReadsAndReplays(create(), Format.AVRO, framed(id, 14), "[[[7]]]");
  }

  @Test
  void aProtobufSubjectGivesTheColumnsOfTheChosenMessage() {
    registry.register("leaf", "PROTOBUF", "syntax = \"proto3\"; message Leaf { int32 n = 1; }");
    int id =
        registry.register(
            SUBJECT,
            "PROTOBUF",
            "syntax = \"proto3\"; package p; import \"leaf.proto\"; message A {} message B { message C { Leaf leaf = 1; } }",
            new Reference("leaf.proto", "leaf", 1));
    StreamDescriptor stream = create("schema.message", "B.C");

    assertReadsAndReplays(stream, Format.PROTOBUF, framed(id, 4, 2, 0, 10, 2, 8, 7), "[[7]]");
    write(stream, framed(id, 0), framed(id));
    assertThat(read(stream).subList(1, 3)).allMatch(why -> why.contains("do not name p.B.C"));
  }

  @Test
  void aJsonSchemaSubjectGivesItsColumnsThroughAReference() {
    registry.register("count", "JSON", "{\"type\":\"integer\"}");
    int id =
        registry.register(
            SUBJECT,
            "JSON",
            "{\"type\":\"object\",\"properties\":{\"n\":{\"$ref\":\"count.json\"}}}",
            new Reference("count.json", "count", 1));

    assertReadsAndReplays(create(), Format.JSON, framed(id, "{\"n\":7}".chars().toArray()), "[7]");
  }

  private void assertReadsAndReplays(
      StreamDescriptor created, Format format, byte[] value, String row) {
    registry.failWith(503);
    StreamDescriptor stream = load(created);
    write(stream, value);

    assertThat(stream.option(StreamOptions.FORMAT)).isEqualTo(format);
    assertThat(read(stream)).containsExactly(row);
    compact(stream);
    assertThat(read(stream)).containsExactly(row);
    assertThat(replay(stream)).containsExactly(value);
    assertThat(warehouse.tableColumn("s", "_stream_raw")).containsOnlyNulls();
  }

  @Test
  void rowsAreWrittenFramedUnderTheNewestVersionWithPlainKeys() {
    registry.registerAvro(SUBJECT, ID);
    StreamDescriptor created = create("primary-key", "id");
    int second = registry.registerAvro(SUBJECT, ID + ",{'name':'n','type':'int'}");
    registry.registerAvro(SUBJECT, "{'name':'id','type':'long'},{'name':'n','type':'int'}");
    StreamDescriptor stream = load(created);

    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      RowEncoder encoder = new RowEncoder(stream);
      ((LongVector) encoder.row().field(0)).append(1);
      encoder.row().field(1).appendNull();
      Runnable write = () -> encoder.writeRow(writer, RecordWriter.ANY_PARTITION, 1, List.of());
      assertFails(INVALID, write, "'n'");
      ((LongVector) encoder.row().field(0)).append(1);
      ((LongVector) encoder.row().field(1)).append(2);
      write.run();
      writer.flush();
    }

    assertThat(columns(stream)).as("a key cannot widen").isEqualTo("id INT NOT NULL, n INT");
    assertThat(replay(stream)).containsExactly(framed(second, 2, 4));
    assertThat(warehouse.records(stream, 0)).map(StreamRecord::key).containsExactly(new byte[] {2});
  }

  @Test
  void aDefinitionMustAgreeWithItsSubjectWhichAloneChangesTheColumns() {
    assertFails(NOT_FOUND, this::create, "'s-value'", "Register");
    registry.registerAvro(SUBJECT, ID);
    registry.register("text", "AVRO", "no schema");

    assertFails(INVALID, () -> warehouse.create("s", "id BIGINT", "subject", "auto"), "(id INT");
    assertFails(INVALID, () -> warehouse.create("s", "", "subject", "text"), "version 1", "'text'");
    assertFails(INVALID, () -> create("format", "json"), "avro", "json");
    assertFails(INVALID, () -> create("schema", "{}"), "both");
    assertFails(INVALID, () -> create("schema.message", "M"), "not Protobuf");
    assertFails(INVALID, () -> create("colour", "red"), "'colour'");
    StreamDescriptor stream = warehouse.create("other", "id INT", "subject", SUBJECT);
    assertFails(
        INVALID,
        () -> warehouse.api().setStreamOptions(stream.id(), Map.of("subject", "text")),
        "fixed at creation");
    assertFails(INVALID, () -> dropColumns(stream), "Register a new version");
    StreamDescriptor fixed = warehouse.create("t", "", "format", "avro", "schema", avroRecord(ID));
    assertFails(INVALID, () -> dropColumns(fixed), "option 'schema'");
  }

  private void dropColumns(StreamDescriptor stream) {
    warehouse
        .sound()
        .streams()
        .alter(stream.id(), edits -> new ColumnEdits(List.of()), UnaryOperator.identity());
  }

  @Test
  void aNewStreamBeginsAfterTheLastBreakBeforeTheLatestVersion() {
    int broken = registry.registerAvro(SUBJECT, "{'name':'id','type':'string'}");
    int kept = registry.registerAvro(SUBJECT, ID);
    registry.registerAvro(SUBJECT, "{'name':'id','type':'long'}");
    registry.registerAvro(SUBJECT, "{'name':'id','type':'boolean'}");
    registry.softDelete(SUBJECT, 4);
    StreamDescriptor stream = create();
    write(stream, framed(kept, 2), framed(broken, 0));

    assertThat(columns(stream)).isEqualTo("id BIGINT NOT NULL");
    assertThat(read(stream)).first().isEqualTo("[1]");
    assertThat(read(stream)).last().asString().contains("does not lead to version 3");
  }
}
