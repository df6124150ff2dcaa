package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.MapKeys;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.protobuf.ProtoField.Presence;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;

/** One field of a message and its column: presence, repetition and tags around its values. */
final class FieldCodec {
  private final int index;
  private final int number;
  private final int wireType;
  private final Presence presence;
  private final boolean isMap;
  private final ProtoValue value;

  /** {@code index} is its place among its message's fields. */
  FieldCodec(int index, ProtoField field, Column column, ProtoValue value) {
    boolean mustBeThere = field.presence() == Presence.OPTIONAL && !column.nullable();
    this.index = index;
    this.number = field.number();
    this.wireType = field.type().wireType();
    this.presence = mustBeThere ? Presence.REQUIRED : field.presence();
    this.isMap = column.type().kind() == Kind.MAP;
    this.value = value;
  }

  void read(Occurrences found, int frame, ValueVector vector) {
    int first = found.first(frame, index);
    int last = found.last(frame, index);
    if (presence == Presence.REPEATED || presence == Presence.PACKED) {
      readList(found, first, last, (ListVector) vector);
    } else if (first == Occurrences.NONE && presence == Presence.OPTIONAL) {
      vector.appendNull();
    } else if (first == Occurrences.NONE && presence == Presence.REQUIRED) {
      throw Misfit.missing();
    } else {
      value.read(found, first, last, vector);
    }
  }

  private void readList(Occurrences found, int first, int last, ListVector lists) {
    ValueVector items = lists.elements();
    int start = items.size();
    try {
      for (int at = first; at != Occurrences.NONE; at = found.after(at, last)) {
        if (found.wireType(at) == wireType) {
          value.read(found, at, at, items);
        } else {
          BinaryInput packed = found.open(at, Tags.DELIMITED);
          while (packed.remaining() > 0) {
            ((ScalarValue) value).read(packed, items);
          }
        }
      }
    } catch (Misfit misfit) {
      throw misfit.atIndex(items.size() - start);
    }
    if (isMap) {
      keepLastOfEachKey((StructVector) items, start);
    }
    lists.finishList();
  }

  private static void keepLastOfEachKey(StructVector entries, int start) {
    if (MapKeys.findRepeated(entries.field(0), start, entries.size()) >= 0) {
      ValueVector kept =
          entries.select(MapKeys.lastOfEach(entries.field(0), start, entries.size()));
      entries.truncate(start);
      for (int entry = 0; entry < kept.size(); entry++) {
        entries.appendFrom(kept, entry);
      }
    }
  }

  void write(ValueVector vector, int row, ByteBuilder out) {
    switch (presence) {
      case REPEATED, PACKED -> writeList((ListVector) vector, row, out);
      case OPTIONAL -> {
        if (!vector.isNull(row)) {
          writeTagged(vector, row, out);
        }
      }
      default -> writeTagged(vector, row, out);
    }
  }

  private void writeList(ListVector lists, int row, ByteBuilder out) {
    if (lists.isNull(row)) {
      throw Misfit.forbiddenNull();
    }
    int first = lists.start(row);
    int length = lists.length(row);
    boolean packed = presence == Presence.PACKED && length > 0;
    int start = packed ? Tags.open(number, Tags.DELIMITED, out) : 0;
    for (int item = 0; item < length; item++) {
      try {
        if (packed) {
          writeValue(lists.elements(), first + item, out);
        } else {
          writeTagged(lists.elements(), first + item, out);
        }
      } catch (Misfit misfit) {
        throw misfit.atIndex(item);
      }
    }
    if (packed) {
      Tags.close(number, Tags.DELIMITED, start, out);
    } else if (isMap) {
      MapKeys.checkDistinct(((StructVector) lists.elements()).field(0), first, first + length);
    }
  }

  private void writeTagged(ValueVector vector, int row, ByteBuilder out) {
    int beforeTag = out.size();
    int start = Tags.open(number, wireType, out);
    writeValue(vector, row, out);
    if (presence == Presence.IMPLICIT && isZero(start, out)) {
      out.setSize(beforeTag);
    } else {
      Tags.close(number, wireType, start, out);
    }
  }

  private void writeValue(ValueVector vector, int row, ByteBuilder out) {
    if (vector.isNull(row) && !value.takesNull()) {
      throw Misfit.forbiddenNull();
    }
    value.write(vector, row, out);
  }

  private boolean isZero(int start, ByteBuilder out) {
    for (int at = start; at < out.size(); at++) {
      if (wireType == Tags.DELIMITED || out.array()[at] != 0) {
        return false;
      }
    }
    return true;
  }
}
