package dev.lakestream.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.codec.ExternalSchema.Reference;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Vectors;
import java.util.List;
import org.junit.jupiter.api.Test;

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
}
