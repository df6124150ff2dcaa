package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.json.JsonBytes.UNSURE;

import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.Needs;
import dev.lakestream.internal.codec.base.Spelling;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes good records straight from their bytes, and notes on the way whether the encoder would
 * spell them alike. It calls no record bad: it gives way to the general decoder, which has the last
 * word and says why.
 */
final class QuickDecoder {
  private final JsonBytes in = new JsonBytes();
  private final QuickRow row;
  private Needs needs = Needs.VALUES;

  QuickDecoder(List<Column> columns) {
    row = new QuickRow(in, columns);
  }

  /** Appends a row; or returns null, and leaves the rows as they were. */
  @SuppressWarnings("ReferenceEquality") // Only a shortcut, taken for every record.
  @Nullable Spelling decode(byte[] data, int start, int length, StructVector rows, Needs wanted) {
    if (wanted != needs) {
      needs = wanted;
      row.setUnread(needs.unread());
    }
    in.data = data;
    in.end = start + length;
    in.exact = needs.spelling();
    int size = rows.size();
    boolean whole = readWhole(start, rows);
    in.release();
    if (!whole) {
      rows.truncate(size);
      return null;
    }
    return !needs.spelling() ? Spelling.UNKNOWN : in.exact ? Spelling.SAME : Spelling.DIFFERENT;
  }

  private boolean readWhole(int start, StructVector rows) {
    try {
      int at = row.read(in.skipSpace(start), rows);
      return at != UNSURE && (at == in.end || in.skipSpace(at) == in.end);
    } catch (Misfit misfit) {
      return false;
    }
  }
}
