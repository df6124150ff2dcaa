package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.codec.base.Expansion;
import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.codec.base.Names;
import dev.lakestream.internal.codec.base.ParsedSchema;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One message of a producer's .proto text, and its columns. */
public final class ProtobufSchema implements ParsedSchema {
  private final Expansion expansion = new Expansion();
  private final ProtoMessage message;
  private final ExternalField root;

  /**
   * Throws IllegalArgumentException for a schema that cannot be used.
   *
   * @param imports texts by their paths
   * @param messageName null for the first
   */
  public ProtobufSchema(String text, Map<String, String> imports, @Nullable String messageName) {
    ProtoFiles files = new ProtoFiles(text, imports);
    message = files.message(messageName == null ? "." + files.nameAt(List.of()) : messageName);
    root = row(message, true);
  }

  /** The full name of the message at that path of indexes. */
  public static String nameAt(String text, List<Integer> indexes) {
    return new ProtoFiles(text, Map.of()).nameAt(indexes);
  }

  @Override
  public List<ExternalField> fields() {
    return root.children();
  }

  @Override
  public ValueCodec codec() {
    return new ProtobufCodec(message, ExternalField.columns(fields()), WellKnown.WRAPPERS);
  }

  private ExternalField row(ProtoMessage type, boolean topLevel) {
    return expansion.unfold(
        type,
        ExternalField.of(ColumnType.BYTES),
        () -> {
          List<String> names =
              Names.ofColumns(type.fields().stream().map(ProtoField::name).toList(), topLevel);
          return ExternalField.row(
              IntStream.range(0, names.size())
                  .mapToObj(index -> named(type.fields().get(index), names.get(index)))
                  .toList());
        });
  }

  private ExternalField named(ProtoField field, String name) {
    return field(field)
        .named(name, Integer.toString(field.number()), Set.of(), field.documentation());
  }

  private ExternalField field(ProtoField field) {
    if (field.type() instanceof ProtoMessage entry && entry.isMapEntry()) {
      return ExternalField.map(field(entry.fields().get(0)), field(entry.fields().get(1)));
    }
    ExternalField value = value(field.type());
    return switch (field.presence()) {
      case REPEATED, PACKED -> ExternalField.array(value);
      case OPTIONAL -> value.orNull();
      default -> value;
    };
  }

  private ExternalField value(ProtoType type) {
    if (type instanceof ProtoType.Scalar scalar) {
      return ExternalField.of(scalar.columnType());
    } else if (!(type instanceof ProtoMessage nested)
        || WellKnown.JSON.contains(nested.fullName())) {
      return ExternalField.of(ColumnType.STRING);
    } else if (WellKnown.WRAPPERS.contains(nested.fullName())) {
      return value(nested.fields().get(0).type());
    } else if (nested.fullName().equals(WellKnown.TIMESTAMP)) {
      return ExternalField.of(ColumnType.of(Kind.TIMESTAMP_LTZ, 6));
    } else {
      return row(nested, false);
    }
  }
}
