package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.List;
import org.apache.avro.Schema;

/** A record inside a record of its own type. No column could hold it, so its bytes are kept. */
final class AvroRecursion implements AvroValue {
  private static final int MAX_DEPTH = Limit.AVRO_DEPTH.most();

  private final Schema record;
  private final Blocks blocks;
  private final BinaryInput given = new BinaryInput();

  AvroRecursion(Schema record, Blocks blocks) {
    this.record = record;
    this.blocks = blocks;
  }

  @Override
  public void read(BinaryInput in, ValueVector vector) {
    int start = in.position();
    skip(record, in, 1);
    ((BytesVector) vector).append(in.data(), start, in.position() - start);
  }

  @Override
  public void writeValue(ValueVector vector, int row, ByteBuilder out) {
    BytesVector values = (BytesVector) vector;
    given.reset(values.data(), values.start(row), values.length(row));
    skip(record, given, 1);
    if (given.remaining() > 0) {
      throw new Misfit(given.remaining() + " trailing bytes after the " + record.getName());
    }
    out.write(values.data(), values.start(row), values.length(row));
  }

  private void skip(Schema schema, BinaryInput in, int depth) {
    if (depth > MAX_DEPTH) {
      throw new Misfit(Limit.AVRO_DEPTH.refusal());
    }
    switch (schema.getType()) {
      case RECORD -> {
        List<Schema.Field> fields = schema.getFields();
        for (int index = 0; index < fields.size(); index++) {
          skip(fields.get(index).schema(), in, depth + 1);
        }
      }
      case UNION -> {
        List<Schema> branches = schema.getTypes();
        skip(branches.get(AvroValue.readIndex(in, branches.size(), "union branch")), in, depth + 1);
      }
      case ARRAY, MAP -> {
        boolean isMap = schema.getType() == Schema.Type.MAP;
        for (long count = Blocks.readCount(in); count > 0; count = Blocks.readCount(in)) {
          for (long left = count; left > 0; left--) {
            int start = in.position();
            in.take(isMap ? in.zigzag() : 0);
            skip(isMap ? schema.getValueType() : schema.getElementType(), in, depth + 1);
            blocks.countItem(in.position() - start);
          }
        }
      }
      case ENUM -> AvroValue.readIndex(in, schema.getEnumSymbols().size(), "enum symbol");
      case FIXED -> in.take(schema.getFixedSize());
      case STRING, BYTES -> in.take(in.zigzag());
      case INT, LONG -> in.varint();
      case BOOLEAN -> in.take(1);
      case FLOAT -> in.take(Float.BYTES);
      case DOUBLE -> in.take(Double.BYTES);
      case NULL -> {}
    }
  }
}
