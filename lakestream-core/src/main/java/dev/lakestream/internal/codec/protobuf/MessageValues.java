package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.BinaryOutput;
import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Numbers;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.List;

/** What a message can be in a row. */
final class MessageValues {
  private MessageValues() {}

  /** A ROW with a field for each of the message's. They are written in order of number. */
  static final class Row implements ProtoValue {
    private final ProtoMessage message;
    private final List<Column> columns;
    private final FieldCodec[] fields;
    private final int[] chosen;

    Row(ProtoMessage message, List<Column> columns, FieldCodec[] fields) {
      this.message = message;
      this.columns = columns;
      this.fields = fields;
      this.chosen = new int[message.oneofCount()];
    }

    @Override
    public void read(Occurrences found, int first, int last, ValueVector vector) {
      StructVector rows = (StructVector) vector;
      int frame = found.scan(message, first, last);
      for (int index = 0; index < fields.length; index++) {
        try {
          fields[index].read(found, frame, rows.field(index));
        } catch (Misfit misfit) {
          throw misfit.inField(columns.get(index).name());
        }
      }
      if (fields.length == 0) {
        rows.field(0).appendNull();
      }
      found.release(frame);
      rows.finishRow();
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      StructVector rows = (StructVector) vector;
      if (fields.length == 0 && !rows.field(0).isNull(row)) {
        throw Misfit.onlyNull().inField(columns.get(0).name());
      }
      Arrays.fill(chosen, -1);
      for (int rank = 0; rank < fields.length; rank++) {
        int index = message.indexByRank(rank);
        try {
          if (chosen.length > 0 && !rows.field(index).isNull(row)) {
            choose(index);
          }
          fields[index].write(rows.field(index), row, out);
        } catch (Misfit misfit) {
          throw misfit.inField(columns.get(index).name());
        }
      }
    }

    private void choose(int index) {
      int oneof = message.fields().get(index).oneof();
      if (oneof == ProtoField.NO_ONEOF) {
        return;
      } else if (chosen[oneof] >= 0) {
        throw new Misfit(
            "'" + columns.get(chosen[oneof]).name() + "', of the same oneof, is set too");
      }
      chosen[oneof] = index;
    }
  }

  /** A message that only wraps one field, which is the column. */
  record Box(ProtoMessage message, FieldCodec content) implements ProtoValue {
    @Override
    public void read(Occurrences found, int first, int last, ValueVector vector) {
      int frame = found.scan(message, first, last);
      content.read(found, frame, vector);
      found.release(frame);
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      content.write(vector, row, out);
    }

    @Override
    public boolean takesNull() {
      return message.fields().get(0).presence() == ProtoField.Presence.OPTIONAL;
    }
  }

  /** A message inside a message of its own type. No column could hold it, so its bytes are kept. */
  record Recursion(ProtoMessage message, Occurrences given, ByteBuilder merged)
      implements ProtoValue {
    @Override
    public void read(Occurrences found, int first, int last, ValueVector vector) {
      found.release(found.scan(message, first, last));
      merged.setSize(0);
      for (int at = first; at != Occurrences.NONE; at = found.after(at, last)) {
        BinaryInput in = found.open(at, Tags.DELIMITED);
        merged.write(in.data(), in.position(), in.remaining());
      }
      ((BytesVector) vector).append(merged.array(), 0, merged.size());
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      BytesVector values = (BytesVector) vector;
      int whole = given.start(values.data(), values.start(row), values.length(row));
      given.scan(message, whole, whole);
      out.write(values.data(), values.start(row), values.length(row));
    }
  }

  /**
   * A google.protobuf.Timestamp. Most clocks give nanoseconds, so digits beyond the microsecond are
   * cut off rather than refused; the record's own bytes keep them.
   */
  record Timestamp(ProtoMessage message, Numbers micros) implements ProtoValue {
    @Override
    public void read(Occurrences found, int first, int last, ValueVector vector) {
      int frame = found.scan(message, first, last);
      long seconds = found.open(found.last(frame, 0), Tags.VARINT).varint();
      long nanos = found.open(found.last(frame, 1), Tags.VARINT).varint();
      found.release(frame);
      if (nanos < 0 || nanos >= 1000 * LongRange.MICROS_PER_SECOND) {
        throw new Misfit("a Timestamp cannot have " + nanos + " nanos");
      }
      // The earliest instants fit a long only once their fraction has been added.
      long carry = seconds < 0 ? 1 : 0;
      try {
        long whole = Math.multiplyExact(seconds + carry, LongRange.MICROS_PER_SECOND);
        long value = Math.addExact(whole, nanos / 1000 - carry * LongRange.MICROS_PER_SECOND);
        ((LongVector) vector).append(micros.toVector(value));
      } catch (ArithmeticException e) {
        throw new Misfit("a Timestamp of " + seconds + " seconds is out of range");
      }
    }

    @Override
    public void write(ValueVector vector, int row, ByteBuilder out) {
      long value = micros.fromVector(((LongVector) vector).get(row));
      writeUnlessZero(1, Math.floorDiv(value, LongRange.MICROS_PER_SECOND), out);
      writeUnlessZero(2, 1000 * Math.floorMod(value, LongRange.MICROS_PER_SECOND), out);
    }

    private static void writeUnlessZero(int number, long value, ByteBuilder out) {
      if (value != 0) {
        Tags.open(number, Tags.VARINT, out);
        BinaryOutput.varint(value, out);
      }
    }
  }
}
