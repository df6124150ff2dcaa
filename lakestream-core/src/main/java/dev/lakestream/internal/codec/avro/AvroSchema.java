package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.codec.base.ParsedSchema;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.Collection;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** A producer's Avro schema. */
public final class AvroSchema implements ParsedSchema {
  private final Schema schema;
  private final ExternalField root;

  private AvroSchema(Schema schema) {
    this.schema = schema;
    this.root = AvroColumns.of(schema);
  }

  /** Throws IllegalArgumentException for a schema that cannot be used. */
  public static AvroSchema parse(String text, Collection<String> references) {
    // Registries hold schemas with odd names and wrong defaults, and neither is in the bytes.
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    Schema schema;
    try {
      references.stream().distinct().forEach(parser::parse);
      schema = parser.parse(text);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    return new AvroSchema(schema);
  }

  @Override
  public List<ExternalField> fields() {
    return isRow() ? root.children() : List.of(root.named("value"));
  }

  @Override
  public ValueCodec codec() {
    return new AvroCodec(schema, root.column().type(), isRow());
  }

  private boolean isRow() {
    return root.column().type().kind() == Kind.ROW && !root.column().nullable();
  }
}
