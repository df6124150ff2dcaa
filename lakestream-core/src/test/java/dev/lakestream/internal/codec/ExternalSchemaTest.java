package dev.lakestream.internal.codec;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.codec.ExternalSchema.Reference;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Vectors;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalSchemaTest {
  private static final ExternalSchema ORDER =
      new ExternalSchema(
          SchemaType.AVRO,
          """
          {"type": "record", "name": "Order", "fields": [
            {"name": "id", "type": "long", "aliases": ["number"], "doc": "Unique."},
            {"name": "to", "type": ["null", "geo.Place"]}]}
          """,
          List.of(
              new Reference(
                  "geo.Place",
                  """
                  {"type": "record", "name": "geo.Place", "fields": [{"name": "city", "type": "string"}]}
                  """)),
          null);

  @Test
  void aStoredSchemaGivesItsColumnsAndCodec() {
    ExternalSchema schema =
        StoredJson.read(StoredJson.write(ORDER), ExternalSchema.class, "a test");
    StructVector rows = StructVector.of(schema.columns(), 1);
    schema.codec().decode(new byte[] {14, 2, 2, 'a'}, 0, 4, rows);

    assertThat(schema).isEqualTo(ORDER);
    assertThat(Column.toSql(schema.columns()))
        .isEqualTo("id BIGINT NOT NULL, to ROW<city STRING NOT NULL>");
    assertThat(schema.columns().get(0).comment()).isEqualTo("Unique.");
    assertThat(Vectors.toJava(rows, 0)).isEqualTo(List.of(7L, List.of("61")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          AVRO     | {"type":"record","name":"R",~"fields":[{"name":"id","type":"long","doc":"One\\ntwo"}]}
          JSON     | {"properties":~{"id":{"type":"integer","description":"One\\ntwo"}},"required":["id"]}
          PROTOBUF | syntax = "proto3";~message R {~// One~// two~int64 id = 1;~}
          """)
  void aByteOrderMarkAndOtherLineEndsChangeNothing(SchemaType type, String lines) {
    for (String end : List.of("\n", "\r\n", "\r")) {
      String text = "\uFEFF" + lines.replace("~", end) + end;
      List<Column> columns = ExternalSchema.of(type, text).columns();

      assertThat(Column.toSql(columns)).isEqualTo("id BIGINT NOT NULL");
      assertThat(columns.get(0).comment()).isEqualTo("One\ntwo");
      assertThat(new Reference("r", text).text()).isEqualTo(lines.replace('~', '\n') + "\n");
    }
  }

  @Test
  void anAvroAliasContinuesAField() {
    ExternalField earlier =
        ExternalSchema.of(
                SchemaType.AVRO,
                """
                {"type": "record", "name": "Order", "fields": [{"name": "number", "type": "int"}]}
                """)
            .fields()
            .get(0);

    assertThat(ORDER.fields()).map(field -> field.continues(earlier)).containsExactly(true, false);
  }

  @Test
  void aProtobufMessageIsChosenByIndexesOrNameAndItsFieldsByNumber() {
    ExternalSchema schema =
        new ExternalSchema(
            SchemaType.PROTOBUF,
            """
            syntax = "proto3";
            package shop.v1;
            import "geo.proto";
            import "only/options.proto";
            enum Unused { NONE = 0; }
            message First { int32 old_name = 4 [(only.note) = "x"]; }
            message Second { message Inner { shop.geo.Place to = 1; int32 new_name = 4; } }
            """,
            List.of(
                new Reference(
                    "geo.proto", "package shop.geo; message Place { required string city = 1; }")),
            null);
    ExternalSchema inner = schema.withMessageAt(List.of(1, 0));

    assertThat(inner.message()).isEqualTo("shop.v1.Second.Inner");
    assertThat(schema.withMessageAt(List.of()).columns()).isEqualTo(schema.columns());
    assertThat(Column.toSql(inner.columns()))
        .isEqualTo("to ROW<city STRING NOT NULL>, new_name INT NOT NULL");
    assertThat(inner.fields())
        .map(field -> field.continues(schema.fields().get(0)))
        .containsExactly(false, true);
    assertFails(
        INVALID, () -> schema.withMessageAt(List.of(0, 0)), "no message at the indexes [0, 0]");
  }

  @Test
  void aJsonSchemaFollowsReferencesByNameAndById() {
    ExternalSchema schema =
        new ExternalSchema(
            SchemaType.JSON,
            """
            {"$id": "https://example.invalid/order.json",
             "properties": {"a": {"$ref": "types#/$defs/a"}, "b": {"$ref": "flag.json"}}}
            """,
            List.of(
                new Reference(
                    "types",
                    "{\"$defs\": {\"a\": {\"$ref\": \"#/$defs/b\"}, \"b\": {\"type\": \"number\"}}}"),
                new Reference(
                    "other",
                    "{\"$id\": \"https://example.invalid/flag.json\", \"type\": \"boolean\"}")),
            null);
    assertThat(Column.toSql(schema.columns())).isEqualTo("a DOUBLE, b BOOLEAN");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      AVRO | {"type": | end-of-input
      AVRO | {"type":"array","items":"Missing"} | Missing
      PROTOBUF | message { | Syntax error
      PROTOBUF | edition = "2023"; message M {} | edition
      PROTOBUF | enum E { A = 0; } | it has no message
      PROTOBUF | message M { optional Missing m = 1; } | the type Missing, used in M
      PROTOBUF | message M { optional bool a = 1; optional bool b = 1; } | field number 1 of M
      JSON | { | not JSON
      JSON | {"type":"string"} | not an object with properties
      JSON | {"properties":{"a":{"$ref":"missing.json"}}} | define missing.json
      JSON | {"properties":{"a":{"type":"int"}}} | no type "int"
      """)
  void refuses(SchemaType type, String text, String cause) {
    assertFails(INVALID, () -> ExternalSchema.of(type, text).columns(), type + " schema", cause);
  }

  @Test
  @Timeout(60)
  void refusesAShortTextThatUnfoldsWithoutEnd() {
    String text =
        IntStream.range(0, 60)
            .mapToObj(
                n -> "message M%d { optional M%d a = 1; optional M%<d b = 2; }".formatted(n, n + 1))
            .collect(Collectors.joining("\n", "", "message M60 {}"));
    assertFails(
        INVALID,
        () -> ExternalSchema.of(SchemaType.PROTOBUF, text).columns(),
        "limit of 20,000 fields");
  }
}
