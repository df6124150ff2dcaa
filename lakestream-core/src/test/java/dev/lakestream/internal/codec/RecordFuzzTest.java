package dev.lakestream.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.registry.RecordType;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.JsonMutations;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;

/** A damaged record is a dead letter, or a row that can be written and read again. */
@PropertyDefaults(tries = 1, shrinking = ShrinkingMode.OFF)
class RecordFuzzTest {
  private static final Map<SchemaType, String> SCHEMAS =
      Map.of(
          SchemaType.AVRO,
          """
          {"type":"record","name":"R","fields":[{"name":"id","type":"long"},{"name":"next","type":["null","R"]},
          {"name":"kind","type":{"type":"enum","name":"K","symbols":["A","B"]}},
          {"name":"nothing","type":{"type":"array","items":"null"}},
          {"name":"price","type":{"type":"fixed","name":"F","size":4,"logicalType":"decimal","precision":6}},
          {"name":"tags","type":{"type":"map","values":["int","string"]}}]}""",
          SchemaType.PROTOBUF,
          """
          syntax = "proto3"; package p;
          message R { sint64 id = 1; R next = 2; K kind = 3; repeated fixed32 sizes = 4; map<string, Part> tags = 5;
            oneof one { string text = 6; uint64 big = 7; }
            google.protobuf.Struct any = 8; google.protobuf.Timestamp at = 9; google.protobuf.Int32Value n = 10;
            enum K { A = 0; B = 1; } message Part { repeated string names = 1; } }""",
          SchemaType.JSON,
          """
          {"type":"object","required":["id"],"$defs":{"n":{"anyOf":[{"type":"number"},{"type":"null"}]}},
          "properties":{"id":{"type":"integer"},"next":{"$ref":"#"},"free":{},
          "sizes":{"type":"array","items":{"$ref":"#/$defs/n"}},
          "tags":{"type":"object","additionalProperties":{"type":"string"}}}}""");

  private static final Map<SchemaType, String> ROWS =
      Map.of(
          SchemaType.AVRO,
          "{'id':7,'next':'AgAAAAAAAAEA','kind':'B','nothing':[null],'price':12,'tags':{'a':{'int':1},'b':{'string':'é'}}}",
          SchemaType.PROTOBUF,
          "{'id':7,'next':'CAI=','kind':'B','sizes':[1,2],'tags':{'a':{'names':['é']}},'big':9,"
              + "'any':'{\\'a\\':[1.5,{\\'b\\':null},\\'c\\']}','at':'2026-01-31 10:00:00.5Z','n':3}",
          SchemaType.JSON,
          "{'id':7,'next':{'id':8},'free':[1,{'a':'é'}],'sizes':[1.5,null],'tags':{'a':'b'}}");

  private static Object readTwice(CodecFixture fixture, byte[] record) {
    StructVector rows = fixture.decode(record);
    Object row = Vectors.toJava(rows, 0);
    // Compaction encodes each row that it has decoded, and has no dead letter for a failure.
    assertThatCode(
            () ->
                assertThat(Vectors.toJava(fixture.decode(fixture.encode(rows, 0)), 0))
                    .isEqualTo(row))
        .doesNotThrowAnyException();
    return row;
  }

  private static void fuzz(
      String name, long seed, int copies, CodecFixture fixture, byte[] record, boolean json) {
    new Fuzz(name, seed, copies)
        .orBadRecord()
        .run(
            record,
            json ? JsonMutations::once : Mutations::several,
            input -> readTwice(fixture, input));
  }

  @Property(seed = "1", tries = 12)
  void recordsOfDeclaredColumns(@ForAll long seed) {
    Random random = new Random(seed);
    List<Column> columns = StreamSchema.create(RandomRows.columns(random)).columns();
    StructVector rows = RandomRows.rows(columns, 1, random);
    for (Format format : List.of(Format.JSON, Format.AVRO, Format.PROTOBUF)) {
      CodecFixture fixture = new CodecFixture(columns, format.codec(columns));
      fuzz(format + " record", seed, 150, fixture, fixture.encode(rows, 0), format == Format.JSON);
    }
  }

  @Property(seed = "2")
  void framedRecordsOfProducersSchemas(@ForAll long seed) {
    for (SchemaType type : SchemaType.values()) {
      ExternalSchema schema = ExternalSchema.of(type, SCHEMAS.get(type));
      CodecFixture bare = CodecFixture.of(schema);
      byte[] record =
          type == SchemaType.JSON
              ? ROWS.get(type).replace('\'', '"').getBytes(UTF_8)
              : bare.write(ROWS.get(type));
      fuzz(
          type + " record of a producer's schema",
          seed,
          1000,
          bare,
          record,
          type == SchemaType.JSON);

      Subject subject =
          Subject.named("s")
              .adopting(
                  new SchemaRegistry.Version(1, 70_000), 1, RecordType.of(schema, null, null));
      CodecFixture framed = new CodecFixture(bare.columns(), subject.codec(1, bare.columns()));
      fuzz(
          type + " record with framing",
          seed,
          500,
          framed,
          framed.encode(bare.decode(record), 0),
          false);
    }
  }

  @Property(seed = "3")
  void schemaTexts(@ForAll long seed) {
    for (SchemaType type : SchemaType.values()) {
      new Fuzz(type + " schema text", seed, 200)
          .naming("schema", "column", "field")
          .run(
              SCHEMAS.get(type).getBytes(UTF_8),
              type == SchemaType.PROTOBUF ? Mutations::several : JsonMutations::once,
              input -> CodecFixture.of(type, new String(input, UTF_8)).sql());
    }
    new Fuzz("column list", seed, 1000)
        .naming("column", "field")
        .run(
            "id BIGINT NOT NULL, `a``b` MAP<STRING, ARRAY<ROW<p DECIMAL(9,2), t TIME(3)> NOT NULL>>"
                .getBytes(UTF_8),
            Mutations::several,
            input -> StreamSchema.parse(new String(input, UTF_8)));
  }
}
