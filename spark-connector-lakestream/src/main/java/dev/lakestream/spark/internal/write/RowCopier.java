package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Copies Spark's rows or structs into vectors, matching fields by name. */
final class RowCopier {
  private static final int MISSING = -1;

  private final int[] ordinals;
  private final ValueCopier[] copiers;

  /**
   * Fails if the fields do not fit the columns. A column that allows null may be left out.
   *
   * @param prefix what comes before a field's name in errors
   * @param passedOver the ordinal of a field that is no column's, or -1
   */
  RowCopier(StreamId stream, String prefix, StructType from, List<Column> to, int passedOver) {
    ordinals = new int[to.size()];
    copiers = new ValueCopier[to.size()];
    Arrays.fill(ordinals, MISSING);
    for (int ordinal = 0; ordinal < from.size(); ordinal++) {
      if (ordinal == passedOver) {
        continue;
      }
      String name = from.apply(ordinal).name();
      int place = find(to, name);
      if (place == MISSING || ordinals[place] != MISSING) {
        throw INVALID.error(
            "Cannot write column '%s' to stream %s: %s. Drop or rename it; the columns there are: %s.",
            prefix + name,
            stream,
            place == MISSING ? "the stream has no such column" : "the query has it twice",
            Column.toSql(to));
      }
      ordinals[place] = ordinal;
      copiers[place] =
          ValueCopier.of(
              stream, prefix + name, from.apply(ordinal).dataType(), to.get(place).type());
    }
    for (int place = 0; place < ordinals.length; place++) {
      if (ordinals[place] == MISSING && !to.get(place).nullable()) {
        throw INVALID.error(
            "Cannot write to stream %s without column '%s', which is NOT NULL. Add it to the query.",
            stream, prefix + to.get(place).name());
      }
    }
  }

  /** Appends one value to each field, and leaves it to the caller to count the row. */
  void copyFields(InternalRow from, StructVector to) {
    for (int place = 0; place < ordinals.length; place++) {
      if (ordinals[place] == MISSING) {
        to.field(place).appendNull();
      } else {
        copiers[place].copyOrNull(from, ordinals[place], to.field(place));
      }
    }
  }

  private static int find(List<Column> columns, String name) {
    return IntStream.range(0, columns.size())
        .filter(place -> columns.get(place).name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(MISSING);
  }
}
