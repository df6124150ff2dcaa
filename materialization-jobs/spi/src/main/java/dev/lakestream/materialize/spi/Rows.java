package dev.lakestream.materialize.spi;

import org.jspecify.annotations.Nullable;

/**
 * Rows of one partition, in offset order. A field is given by its place in {@link Layout#fields}.
 */
public interface Rows {
  /** At least 1. */
  int size();

  /** The stream's partition. */
  int partition();

  /** With the partition, it identifies the row's record. */
  long offset(int row);

  /** Whether the row deletes its key. It then has only its key and the {@code _stream_} fields. */
  boolean isDelete(int row);

  /** The value, of the class that its {@link Field.Type} names. */
  @Nullable Object get(int row, int field);

  /** The value as a stream in format {@code json} spells it. */
  String json(int row, int field);

  /**
   * Says that the target will never take this row. The copy's option {@code on-error} decides what
   * becomes of it, so this may throw.
   */
  void reject(int row, String reason);
}
