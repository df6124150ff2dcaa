package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.BinaryOutput;
import dev.lakestream.internal.codec.base.MapKeys;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;

/** Avro's records, unions, arrays and maps. */
final class AvroNested {
  private AvroNested() {}

  /** A record, or a map's entry. */
  static final class Row implements AvroValue {
    private final String[] names;
    private final AvroValue[] fields;

    Row(String[] names, AvroValue[] fields) {
      this.names = names;
      this.fields = fields;
    }

    @Override
    public void read(BinaryInput in, ValueVector vector) {
      StructVector rows = (StructVector) vector;
      for (int index = 0; index < fields.length; index++) {
        readField(index, in, rows);
      }
      rows.finishRow();
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      for (int index = 0; index < fields.length; index++) {
        writeField(index, (StructVector) vector, row, out);
      }
    }

    private void readField(int index, BinaryInput in, StructVector rows) {
      try {
        fields[index].read(in, rows.field(index));
      } catch (Misfit misfit) {
        throw misfit.inField(names[index]);
      }
    }

    private void writeField(int index, StructVector rows, int row, ByteBuilder out) {
      try {
        fields[index].write(rows.field(index), row, out);
      } catch (Misfit misfit) {
        throw misfit.inField(names[index]);
      }
    }
  }

  /**
   * A union with at most one branch that is not null.
   *
   * @param nullIndex -1 if it has no null
   */
  record OrNull(AvroValue value, int count, int nullIndex) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      if (AvroValue.readIndex(in, count, "union branch") == nullIndex) {
        vector.appendNull();
      } else {
        value.read(in, vector);
      }
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      BinaryOutput.zigzag(nullIndex == 0 ? 1 : 0, out);
      value.writeValue(vector, row, out);
    }

    @Override
    public void writeNull(ByteBuilder out) {
      writeNullBranch(nullIndex, out);
    }
  }

  /** Any other union: a row in which only the chosen branch's field is not null. */
  record Union(Row branches, int count, int nullIndex) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      int index = AvroValue.readIndex(in, count, "union branch");
      if (index == nullIndex) {
        vector.appendNull();
        return;
      }
      StructVector rows = (StructVector) vector;
      for (int field = 0; field < rows.fieldCount(); field++) {
        if (indexOf(field) == index) {
          branches.readField(field, in, rows);
        } else {
          rows.field(field).appendNull();
        }
      }
      rows.finishRow();
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      StructVector rows = (StructVector) vector;
      int set = 0;
      for (int field = 0; field < rows.fieldCount(); field++) {
        if (!rows.field(field).isNull(row)) {
          set++;
          BinaryOutput.zigzag(indexOf(field), out);
          branches.writeField(field, rows, row, out);
        }
      }
      if (set != 1) {
        throw new Misfit("a union has exactly one field that is not null, but this has " + set);
      }
    }

    @Override
    public void writeNull(ByteBuilder out) {
      writeNullBranch(nullIndex, out);
    }

    private int indexOf(int field) {
      return nullIndex >= 0 && field >= nullIndex ? field + 1 : field;
    }
  }

  /** An array's elements or a map's entries. They are written as one block. */
  record Items(AvroValue item, boolean isMap, Blocks blocks) implements AvroValue {
    @Override
    public void read(BinaryInput in, ValueVector vector) {
      ListVector lists = (ListVector) vector;
      ValueVector items = lists.elements();
      int first = items.size();
      for (long count = Blocks.readCount(in); count > 0; count = Blocks.readCount(in)) {
        for (long left = count; left > 0; left--) {
          int start = in.position();
          try {
            item.read(in, items);
          } catch (Misfit misfit) {
            throw misfit.atIndex(items.size() - first);
          }
          blocks.countItem(in.position() - start);
        }
      }
      checkKeys(items, first, items.size());
      lists.finishList();
    }

    @Override
    public void writeValue(ValueVector vector, int row, ByteBuilder out) {
      ListVector lists = (ListVector) vector;
      int first = lists.start(row);
      int length = lists.length(row);
      if (length > 0) {
        BinaryOutput.zigzag(length, out);
      }
      for (int index = 0; index < length; index++) {
        int start = out.size();
        try {
          item.write(lists.elements(), first + index, out);
        } catch (Misfit misfit) {
          throw misfit.atIndex(index);
        }
        blocks.countItem(out.size() - start);
      }
      checkKeys(lists.elements(), first, first + length);
      out.write(0);
    }

    private void checkKeys(ValueVector items, int from, int until) {
      if (isMap) {
        MapKeys.checkDistinct(((StructVector) items).field(0), from, until);
      }
    }
  }

  private static void writeNullBranch(int nullIndex, ByteBuilder out) {
    if (nullIndex < 0) {
      throw Misfit.forbiddenNull();
    }
    BinaryOutput.zigzag(nullIndex, out);
  }
}
