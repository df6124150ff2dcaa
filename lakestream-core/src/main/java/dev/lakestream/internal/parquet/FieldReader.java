package dev.lakestream.internal.parquet;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.stream.Stream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Assembles one field's values from its Parquet columns. */
abstract class FieldReader {
  /** The columns that this field reads, none if the file lacks it. The first tells its levels. */
  final LeafReader[] leaves;

  private FieldReader(LeafReader[] leaves) {
    this.leaves = leaves;
  }

  /** A reader for the field that has the wanted id in the group at the path. */
  static FieldReader of(Column wanted, MessageType schema, String... parent) {
    for (Type field : schema.getType(parent).asGroupType().getFields()) {
      if (field.getId() != null && field.getId().intValue() == wanted.id()) {
        String[] path = child(parent, field);
        return switch (wanted.type().kind()) {
          case ROW -> struct(wanted.type(), schema, path);
          case ARRAY, MAP -> repeated(wanted.type(), schema, path);
          default ->
              new Primitive(new LeafReader(schema.getColumnDescription(path), wanted.type()));
        };
      }
    }
    return new Missing();
  }

  private static FieldReader struct(ColumnType type, MessageType schema, String[] path) {
    FieldReader[] fields =
        type.children().stream().map(field -> of(field, schema, path)).toArray(FieldReader[]::new);
    LeafReader[] leaves =
        Stream.of(fields).flatMap(field -> Stream.of(field.leaves)).toArray(LeafReader[]::new);
    int defined = schema.getMaxDefinitionLevel(path);
    if (leaves.length > 0) {
      return new Struct(fields, leaves, defined);
    }
    String[] anyLeaf = path;
    while (!schema.getType(anyLeaf).isPrimitive()) {
      anyLeaf = child(anyLeaf, schema.getType(anyLeaf).asGroupType().getType(0));
    }
    return new HollowStruct(
        LeafReader.ofLevels(schema.getColumnDescription(anyLeaf)),
        defined,
        schema.getMaxRepetitionLevel(path));
  }

  private static FieldReader repeated(ColumnType type, MessageType schema, String[] path) {
    String[] entry = child(path, schema.getType(path).asGroupType().getType(0));
    FieldReader element =
        type.kind() == ColumnType.Kind.MAP
            ? struct(type, schema, entry)
            : of(type.children().get(0), schema, entry);
    Damage.require(element.leaves.length > 0, "an array's element has the wrong field id");
    return new Repeated(
        element, schema.getMaxDefinitionLevel(path), schema.getMaxRepetitionLevel(entry));
  }

  private static String[] child(String[] path, Type field) {
    return Stream.concat(Stream.of(path), Stream.of(field.getName())).toArray(String[]::new);
  }

  /** Appends values until the vector has {@code rows}, or some that take {@code maxBytes}. */
  void fill(ValueVector vector, int rows, long maxBytes) {
    while (vector.size() < rows && (vector.size() == 0 || vector.sizeInBytes() < maxBytes)) {
      read(vector);
    }
  }

  /** Appends the next value. */
  abstract void read(ValueVector vector);

  /** Passes the one entry that each column has for a null, or for an empty list. */
  final void passAbsent() {
    for (LeafReader leaf : leaves) {
      leaf.consume();
    }
  }

  private static final class Missing extends FieldReader {
    Missing() {
      super(new LeafReader[0]);
    }

    @Override
    void read(ValueVector vector) {
      vector.appendNull();
    }
  }

  private static final class Primitive extends FieldReader {
    Primitive(LeafReader leaf) {
      super(new LeafReader[] {leaf});
    }

    @Override
    void fill(ValueVector vector, int rows, long maxBytes) {
      leaves[0].fill(vector, rows, maxBytes);
    }

    @Override
    void read(ValueVector vector) {
      leaves[0].fill(vector, vector.size() + 1, Long.MAX_VALUE);
    }
  }

  private static final class Struct extends FieldReader {
    private final FieldReader[] fields;
    private final int defined;

    Struct(FieldReader[] fields, LeafReader[] leaves, int defined) {
      super(leaves);
      this.fields = fields;
      this.defined = defined;
    }

    @Override
    void read(ValueVector vector) {
      if (leaves[0].definition() < defined) {
        vector.appendNull();
        passAbsent();
        return;
      }
      StructVector struct = (StructVector) vector;
      for (int i = 0; i < fields.length; i++) {
        fields[i].read(struct.field(i));
      }
      struct.finishRow();
    }
  }

  /** A row with no wanted field in the file. Any of its columns tells where it is null. */
  private static final class HollowStruct extends FieldReader {
    private final int defined;
    private final int repeated;

    HollowStruct(LeafReader witness, int defined, int repeated) {
      super(new LeafReader[] {witness});
      this.defined = defined;
      this.repeated = repeated;
    }

    @Override
    void read(ValueVector vector) {
      StructVector struct = (StructVector) vector;
      if (leaves[0].definition() < defined) {
        struct.appendNull();
      } else {
        for (int i = 0; i < struct.fieldCount(); i++) {
          struct.field(i).appendNull();
        }
        struct.finishRow();
      }
      leaves[0].skip(repeated);
    }
  }

  /** An array or a map. */
  private static final class Repeated extends FieldReader {
    private final FieldReader element;
    private final int defined;
    private final int repeated;

    Repeated(FieldReader element, int defined, int repeated) {
      super(element.leaves);
      this.element = element;
      this.defined = defined;
      this.repeated = repeated;
    }

    @Override
    void read(ValueVector vector) {
      ListVector lists = (ListVector) vector;
      int definition = leaves[0].definition();
      if (definition > defined) {
        do {
          element.read(lists.elements());
        } while (leaves[0].repetition() == repeated);
      } else {
        passAbsent();
      }
      if (definition < defined) {
        lists.appendNull();
      } else {
        lists.finishList();
      }
    }
  }
}
