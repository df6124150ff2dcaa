package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.Expansion;
import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.codec.base.Names;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** The columns of a producer's Avro schema. */
final class AvroColumns {
  private static final int MAX_DECIMAL_DIGITS = 38;

  private final Expansion expansion = new Expansion();

  private AvroColumns() {}

  static ExternalField of(Schema schema) {
    return new AvroColumns().field(schema, true);
  }

  /** The branches of a union other than null. */
  static List<Schema> valueBranches(Schema union) {
    return union.getTypes().stream().filter(type -> type.getType() != Schema.Type.NULL).toList();
  }

  private ExternalField field(Schema schema, boolean topLevel) {
    return switch (schema.getType()) {
      case RECORD ->
          expansion.unfold(
              schema, ExternalField.of(ColumnType.BYTES), () -> record(schema, topLevel));
      case UNION -> union(schema, topLevel);
      case ARRAY, MAP -> collection(schema);
      case NULL -> ExternalField.PLACEHOLDER;
      default -> ExternalField.of(scalar(schema));
    };
  }

  /** It counts as a level too, or a chain of named types could nest these without bound. */
  private ExternalField collection(Schema schema) {
    expansion.enter(schema);
    ExternalField field =
        schema.getType() == Schema.Type.ARRAY
            ? ExternalField.array(field(schema.getElementType(), false))
            : ExternalField.map(
                ExternalField.of(ColumnType.STRING), field(schema.getValueType(), false));
    expansion.leave(schema, 0);
    return field;
  }

  private ExternalField record(Schema schema, boolean topLevel) {
    List<String> names =
        Names.ofColumns(schema.getFields().stream().map(Schema.Field::name).toList(), topLevel);
    return ExternalField.row(
        schema.getFields().stream()
            .map(
                f ->
                    field(f.schema(), false)
                        .named(names.get(f.pos()), f.name(), f.aliases(), f.doc()))
            .toList());
  }

  private ExternalField union(Schema schema, boolean topLevel) {
    List<Schema> branches = valueBranches(schema);
    ExternalField field;
    if (branches.isEmpty()) {
      field = ExternalField.PLACEHOLDER;
    } else if (branches.size() == 1) {
      field = field(branches.get(0), topLevel && !schema.isNullable());
    } else {
      List<String> names =
          Names.ofColumns(branches.stream().map(Schema::getName).toList(), topLevel);
      field =
          ExternalField.row(
              IntStream.range(0, names.size())
                  .mapToObj(index -> branch(branches.get(index), names.get(index)))
                  .toList());
    }
    return schema.isNullable() ? field.orNull() : field;
  }

  private ExternalField branch(Schema schema, String name) {
    Set<String> aliases =
        switch (schema.getType()) {
          case RECORD, ENUM, FIXED -> schema.getAliases();
          default -> Set.of();
        };
    return field(schema, false).orNull().named(name, schema.getFullName(), aliases, null);
  }

  private static ColumnType scalar(Schema schema) {
    if (schema.getType() == Schema.Type.ENUM
        && schema.getEnumSymbols().stream().anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException("a symbol of " + schema.getName() + " is not a string");
    }
    LogicalType logical = schema.getLogicalType();
    if (logical instanceof LogicalTypes.Decimal decimal
        && decimal.getPrecision() <= MAX_DECIMAL_DIGITS) {
      return ColumnType.decimal(decimal.getPrecision(), decimal.getScale());
    }
    return switch (logical == null ? "" : logical.getName()) {
      case "date" -> ColumnType.of(Kind.DATE);
      case "time-millis" -> ColumnType.of(Kind.TIME, 3);
      case "timestamp-millis" -> ColumnType.of(Kind.TIMESTAMP_LTZ, 3);
      case "timestamp-micros" -> ColumnType.of(Kind.TIMESTAMP_LTZ, 6);
      case "local-timestamp-millis" -> ColumnType.of(Kind.TIMESTAMP, 3);
      case "local-timestamp-micros" -> ColumnType.of(Kind.TIMESTAMP, 6);
      default -> primitive(schema.getType());
    };
  }

  private static ColumnType primitive(Schema.Type type) {
    return switch (type) {
      case BOOLEAN -> ColumnType.BOOLEAN;
      case INT -> ColumnType.INT;
      case LONG -> ColumnType.BIGINT;
      case FLOAT -> ColumnType.of(Kind.FLOAT);
      case DOUBLE -> ColumnType.of(Kind.DOUBLE);
      case STRING, ENUM -> ColumnType.STRING;
      default -> ColumnType.BYTES;
    };
  }
}
