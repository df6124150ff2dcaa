package dev.lakestream.internal.codec;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import dev.lakestream.api.StreamMetadata;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.RowEncoder;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import dev.lakestream.testing.WarehouseTest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Producers' records through write, typed read, compaction, Iceberg's reader and replay. */
@Timeout(120)
class FormatsInWarehouseTest extends WarehouseTest {
  private static final String ITEMS =
      "{'list':[{'n':1},{'n':2}],'by_name':{'b':{'n':3},'a':{'n':0}}}";

  @Test
  void avroListsAndMapsOfRecordsReadBackEqual() throws IOException {
    String schema =
        AvroTest.record(
            """
            {'name':'list','type':{'type':'array','items':{'type':'record','name':'Item','fields':[{'name':'n','type':'int'}]}}},
            {'name':'by_name','type':{'type':'map','values':'Item'}}
            """);
    StreamDescriptor stream = create("avro", schema);
    assertRows(
        stream,
        List.of(Libraries.avro(schema, ITEMS)),
        ITEMS.replace("'b':{'n':3},'a':{'n':0}", "'a':{'n':0},'b':{'n':3}"));
    assertItemsInTable();
  }

  @Test
  void protobufListsAndMapsOfMessagesReadBackEqual() throws Exception {
    String schema =
        "syntax = \"proto3\"; message M { repeated Item list = 1; map<string, Item> by_name = 2; } message Item { int32 n = 1; }";
    byte[] record =
        Libraries.protobuf(
            Libraries.descriptor(schema),
            "list {n: 1} list {n: 2} by_name {key: 'b' value {n: 3}} by_name {key: 'a' value {}}");
    assertRows(create("protobuf", schema), List.of(record), ITEMS);
    assertItemsInTable();
  }

  private void assertItemsInTable() {
    assertThat(table("list")).containsExactly("[Record(1), Record(2)]");
    Map<?, ?> byName = (Map<?, ?>) warehouse.tableColumn("s", "by_name").get(0);
    assertThat(new TreeMap<>(byName)).hasToString("{a=Record(0), b=Record(3)}");
    assertThat(table("_stream_raw")).containsExactly("null");
  }

  @Test
  void structsAndEmptyAndRecursiveMessagesAreKept() throws Exception {
    String schema =
        """
        syntax = "proto3";
        import "google/protobuf/struct.proto";
        message M { google.protobuf.Struct extra = 1; Ping ping = 2; M parent = 3; }
        message Ping {}
        """;
    Descriptor type = Libraries.descriptor(schema);
    byte[] full =
        Libraries.protobuf(
            type,
            """
            extra { fields {key: 'a' value {struct_value {fields {key: 'b' value {list_value {
              values {number_value: 1.5} values {string_value: 'x'} values {null_value: NULL_VALUE}}}}}}}}
            ping {} parent {ping {}}
            """);
    assertRows(
        create("protobuf", schema),
        List.of(full, new byte[0], CodecFixture.hex("1200 4807")),
        "{'extra':'{\\'a\\':{\\'b\\':[1.5,\\'x\\',null]}}','ping':{'_empty':null},'parent':'EgA='}",
        "{'extra':null,'ping':null,'parent':null}",
        "{'extra':null,'ping':{'_empty':null},'parent':null}");
    assertThat(table("extra")).containsExactly("{\"a\":{\"b\":[1.5,\"x\",null]}}", "null", "null");
    assertThat(table("ping")).containsExactly("Record(null)", "null", "Record(null)");
    assertThat(warehouse.tableColumn("s", "_stream_raw"))
        .as("only the record with an unknown field has a copy")
        .containsExactly(null, null, ByteBuffer.wrap(CodecFixture.hex("1200 4807")));
  }

  @Test
  void aUnionsBranchAndValueSurvive() throws IOException {
    String schema = AvroTest.record("{'name':'u','type':['null','int','string']}");
    assertRows(
        create("avro", schema),
        List.of(
            Libraries.avro(schema, "{'u':null}"),
            Libraries.avro(schema, "{'u':{'int':7}}"),
            Libraries.avro(schema, "{'u':{'string':'7'}}"),
            CodecFixture.hex("06")),
        "{'u':null}",
        "{'u':{'int':7,'string':null}}",
        "{'u':{'int':null,'string':'7'}}");
    assertThat(warehouse.tableColumn("s", "u"))
        .map(
            union ->
                union instanceof Record r
                    ? Arrays.asList(r.getField("int"), r.getField("string"))
                    : null)
        .containsExactly(null, Arrays.asList(7, null), Arrays.asList(null, "7"));
    assertThat(table("_stream_raw")).containsExactly("null", "null", "null");
    assertThat(warehouse.tableColumn("s_dlt", "reason"))
        .containsExactly("field 'u': there is no union branch 3; the schema has 3");
  }

  @Test
  void jsonInOtherSpellingsIsTheCleanRowOrADeadLetterThatSaysWhy() {
    String clean =
        "{'id':1,'price':2.50,'name':'é/','at':'2026-01-31 10:00:00.5Z','day':'2026-01-31'}";
    List<String> same =
        List.of(
            clean,
            "\uFEFF" + clean + "\r\n",
            clean.replace(",", " ,\r\n\t").replace("':", "' : "),
            clean.replace("é/", "\\u00e9\\/").replace("id", "\\u0069d"),
            clean.replace(":1,", ":'1',").replace("2.50", "'2.5'"),
            clean.replace(":1,", ":1.0,").replace("2.50", "25E-1"),
            clean.replace(" 10:00:00.5Z", "T10:00:00.500000000Z"),
            clean.replace(" 10:00:00.5Z", "T11:00:00.500+01:00"),
            clean.replace("10:00:00.5Z", "05:00:00.5-05"));
    List<String> ambiguous =
        List.of(
            clean.replace(".5Z", ".5"),
            clean.replace("'2026-01-31 10:00:00.5Z'", "1769853600"),
            clean.replace("'2026-01-31'", "'01/02/2026'"),
            clean.replace("2.50", "'2,50'"),
            clean.replace("2.50", "2.505"),
            clean + "\r\n" + clean);
    assertRows(
        warehouse.create(
            "s", "id INT, price DECIMAL(5,2), name STRING, at TIMESTAMP_LTZ(3), day DATE"),
        Stream.concat(same.stream(), ambiguous.stream())
            .map(json -> json.replace('\'', '"').getBytes(UTF_8))
            .toList(),
        Collections.nCopies(same.size(), clean).toArray(String[]::new));
    assertThat(warehouse.tableColumn("s_dlt", "reason"))
        .map(String::valueOf)
        .satisfiesExactly(
            reason -> assertThat(reason).contains("'at'", "zone"),
            reason -> assertThat(reason).contains("'at'", "ambiguous"),
            reason -> assertThat(reason).contains("'day'", "01/02/2026"),
            reason -> assertThat(reason).contains("'price'", "expected a number"),
            reason -> assertThat(reason).contains("'price'", "2.505"),
            reason -> assertThat(reason).contains("trailing content"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "protobuf"})
  void rowsOfDeclaredColumnsReplayWithNoCopy(String format) {
    Random random = new Random(7);
    List<Column> columns =
        IntStream.range(0, 12)
            .mapToObj(i -> Column.of("c" + i, ColumnType.row(RandomRows.columns(random)), true))
            .toList();
    StreamDescriptor stream = warehouse.create("s", Column.toSql(columns), "format", format);
    CodecFixture codec = new CodecFixture(stream.schema().columns(), stream.codec(1));
    StructVector rows = RandomRows.rows(codec.columns(), 30, random);
    List<byte[]> records = IntStream.range(0, 30).mapToObj(row -> codec.encode(rows, row)).toList();
    assertRows(stream, records, records.stream().map(codec::read).toArray(String[]::new));
    assertThat(warehouse.rows(stream, 0, List.of(StreamColumns.RAW), ScanListener.NONE))
        .hasSize(30)
        .containsOnly(Collections.singletonList(null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "protobuf"})
  void aPrimaryKeyIsARowOfItsColumnsInTheStreamsFormat(String format) throws Exception {
    StreamDescriptor stream =
        warehouse.create(
            "s", "name STRING, id INT", "format", format, "primary-key", "id", "partitions", "1");
    StreamMetadata metadata = warehouse.api().loadStream(stream.id());
    byte[] zero = record(format, metadata.keySchema().orElseThrow(), "{'id':0}", "id: 0");
    byte[] seven = record(format, metadata.keySchema().orElseThrow(), "{'id':7}", "id: 7");
    byte[] value = record(format, metadata.valueSchema().orElseThrow(), "{'name':null,'id':0}", "");
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      writer.append(RecordWriter.ANY_PARTITION, 1, null, 0, value, value.length, List.of());
      RowEncoder encoder = new RowEncoder(stream);
      encoder.row().field(0).appendNull();
      ((LongVector) encoder.row().field(1)).append(7);
      encoder.writeTombstone(writer, 1, List.of());
      writer.flush();
    }
    warehouse.sound().materializer().compactAll(stream);
    assertThat(warehouse.records(stream, 0)).map(StreamRecord::key).containsExactly(zero, seven);
    assertThat(warehouse.records(stream, 0)).map(StreamRecord::value).containsExactly(value, null);
  }

  private static byte[] record(String format, String schema, String avro, String protobuf)
      throws Exception {
    return format.equals("avro")
        ? Libraries.avro(schema, avro)
        : Libraries.protobuf(Libraries.descriptor(schema), protobuf);
  }

  @Test
  void declaredColumnsMustMatchTheSchemaWhichIsThenFixed() {
    String schema = "message A {} message B { optional int64 id = 1; repeated string tags = 2; }";
    String[] options = {
      "format", "protobuf", "schema", schema, "schema.message", "B", "primary-key", "id"
    };
    for (String columns :
        List.of("id INT, tags ARRAY<STRING>", "id BIGINT", "id BIGINT, tags ARRAY<INT>")) {
      assertFails(
          INVALID,
          () -> warehouse.create("s", columns, options),
          "id BIGINT NOT NULL, tags ARRAY<STRING NOT NULL>");
    }
    StreamDescriptor stream = warehouse.create("s", "id BIGINT, tags ARRAY<STRING>", options);

    assertThat(new CodecFixture(stream.schema().columns(), stream.codec(1)).refusal(new byte[0]))
        .contains("'id'", "NOT NULL");
    assertThat(warehouse.api().loadStream(stream.id()).valueSchema()).hasValue(schema);
    assertFails(
        INVALID,
        () -> warehouse.api().setStreamOptions(stream.id(), Map.of("schema.message", "A")),
        "fixed at creation");
    assertFails(
        INVALID, () -> warehouse.create("t", "a INT", "schema.message", "A"), "'schema.message'");
    assertFails(INVALID, () -> warehouse.create("t", "", "format", "raw", "schema", schema), "raw");
    assertFails(INVALID, () -> warehouse.create("t", "", "schema", " \n"), "default.t", "blank");
  }

  private StreamDescriptor create(String format, String schema) {
    return warehouse.create("s", "", "format", format, "schema", schema);
  }

  private List<String> table(String column) {
    return warehouse.tableColumn("s", column).stream().map(String::valueOf).toList();
  }

  /** Writes and compacts the records. Rows and bytes are as expected both before and after. */
  private void assertRows(StreamDescriptor stream, List<byte[]> records, String... rows) {
    List<Column> columns = stream.schema().columns();
    JsonFixture expected = JsonFixture.of(columns);
    Arrays.stream(rows).forEach(row -> expected.decode(row.replace('\'', '"').getBytes(UTF_8)));
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      records.forEach(value -> writer.append(0, 1, null, 0, value, value.length, List.of()));
      writer.flush();
    }
    for (int pass = 0; pass < 2; pass++) {
      assertThat(warehouse.rows(stream, 0, stream.schema().userTableColumns(), ScanListener.NONE))
          .isEqualTo(Vectors.toJava(expected.rows()));
      assertThat(warehouse.records(stream, 0))
          .map(StreamRecord::value)
          .containsExactlyElementsOf(records);
      warehouse.sound().materializer().compactAll(stream);
    }
  }
}
