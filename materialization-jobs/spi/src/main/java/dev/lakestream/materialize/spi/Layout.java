package dev.lakestream.materialize.spi;

import java.util.List;

/** A table's columns, and where its rows go. */
public interface Layout {
  /** The user's columns, then those whose names start with {@code _stream_}. */
  List<Field> fields();

  /**
   * The fields that identify a row, which are never null. A row then replaces, or deletes, any with
   * the same key and a lower offset. Empty if rows are only appended.
   */
  List<Field> key();

  /** Empty if the table is not partitioned. */
  List<Partition> partitioning();

  /** Empty if the table is not sorted. */
  List<Sort> sorting();

  /** The transforms that Iceberg defines. */
  enum Transform {
    /** The value itself. */
    IDENTITY,
    /** The year of a date or time. */
    YEAR,
    /** Its month. */
    MONTH,
    /** Its day. */
    DAY,
    /** Its hour. */
    HOUR,
    /** A hash, modulo {@link Partition#width()}. */
    BUCKET,
    /** The value, cut to {@link Partition#width()}. */
    TRUNCATE
  }

  /** One level of partitioning. */
  interface Partition {
    /** It may be inside a row. */
    Field field();

    /** What is made of the field's value. */
    Transform transform();

    /** How many buckets, or what to truncate to; else 0. */
    int width();
  }

  /** One term of the order. */
  interface Sort {
    /** It may be inside a row. */
    Field field();

    /** Whether the greatest value comes first. */
    boolean descending();

    /** Whether nulls come before all values. */
    boolean nullsFirst();
  }
}
