package dev.lakestream.internal.schema;

import java.util.List;
import java.util.Locale;
import org.apache.iceberg.MetadataColumns;

/**
 * The columns that hold a record's position and envelope beside the user's columns. Their ids are
 * stored, and are the ones that Iceberg gives to a new table of {@link #ALL}.
 */
public final class StreamColumns {
  public static final String PREFIX = "_stream_";
  static final int LAST_RESERVED_ID = 100;

  public static final Column PARTITION = required(1, "partition", ColumnType.INT);
  public static final Column OFFSET = required(2, "offset", ColumnType.BIGINT);
  public static final Column TIMESTAMP =
      required(3, "timestamp", ColumnType.of(ColumnType.Kind.TIMESTAMP_LTZ, 3));
  public static final Column KEY = optional(4, "key", ColumnType.BYTES);

  /** Null when the record has no header. */
  public static final Column HEADERS = optional(5, "headers", headersType());

  /** True when the record's value is null. The user's columns are then null too. */
  public static final Column TOMBSTONE = required(6, "tombstone", ColumnType.BOOLEAN);

  /** The record's value, where encoding the row would not give it back; else null. */
  public static final Column RAW = optional(7, "raw", ColumnType.BYTES);

  /** Why a dead letter does not fit its stream's columns. */
  public static final Column REASON = new Column(11, "reason", ColumnType.STRING, false, null);

  /** The schema version of a row, in files only. It is missing or null for the first version. */
  public static final Column SCHEMA_VERSION = optional(12, "schema", ColumnType.INT);

  public static final List<Column> ALL =
      List.of(PARTITION, OFFSET, TIMESTAMP, KEY, HEADERS, TOMBSTONE, RAW);

  /** The columns of dead-letter files and tables. */
  public static final List<Column> DEAD_LETTER =
      List.of(PARTITION, OFFSET, TIMESTAMP, KEY, HEADERS, RAW, REASON);

  private StreamColumns() {}

  /** Whether no top-level column of a user's may have the name. */
  public static boolean isReserved(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return lowerCase.startsWith(PREFIX) || MetadataColumns.isMetadataColumn(lowerCase);
  }

  private static ColumnType headersType() {
    ColumnType header =
        ColumnType.row(
            List.of(
                new Column(9, "key", ColumnType.STRING, false, null),
                new Column(10, "value", ColumnType.BYTES, true, null)));
    return new ColumnType(
        ColumnType.Kind.ARRAY, 0, 0, List.of(new Column(8, "element", header, false, null)));
  }

  private static Column required(int id, String name, ColumnType type) {
    return new Column(id, PREFIX + name, type, false, null);
  }

  private static Column optional(int id, String name, ColumnType type) {
    return new Column(id, PREFIX + name, type, true, null);
  }
}
