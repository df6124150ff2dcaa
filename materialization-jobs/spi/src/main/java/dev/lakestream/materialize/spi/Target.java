package dev.lakestream.materialize.spi;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * One table of a copy, for one thread. The job reads its {@link #bookmark}, calls {@link #define},
 * and then writes and commits. After any exception it closes the target, shows the message, and
 * starts again from the bookmark.
 *
 * <p>So rows can be written again, and a job that was only paused can write beside its successor. A
 * target stays right in one of two ways. Either it commits rows and bookmark at once, and only if
 * the bookmark is still the one that it read. Or a row that is written again changes nothing, and
 * the bookmark is stored after the rows.
 */
public interface Target extends Closeable {
  /**
   * The text of the last commit. Empty if the table is new, or has been deleted since. It must fail
   * if the table has somebody else's rows.
   */
  Optional<String> bookmark() throws IOException;

  /**
   * Creates the table, or changes it to this layout, whose fields are known by their ids. It is
   * safe to repeat. A new or changed layout is committed before any row is written.
   */
  void define(Layout layout) throws IOException;

  /** Takes rows, which it may keep until {@link #flush}. Each partition's come in offset order. */
  void write(Rows rows) throws IOException;

  /** Whether it wants a commit before any more rows. */
  default boolean isFull() {
    return false;
  }

  /** Comes before each commit of rows. No row may be {@link Rows#reject rejected} after it. */
  default void flush() throws IOException {}

  /** Returns once the rows so far, and the bookmark, are durable. */
  void commit(String bookmark) throws IOException;

  /**
   * Tidies the table. It is called now and then, with nothing uncommitted.
   *
   * @param quiet whether no more rows are expected soon
   */
  default void maintain(boolean quiet) throws IOException {}

  /** Where people find the table, such as its folder. It must hold no secret. */
  default Optional<String> location() {
    return Optional.empty();
  }

  /** Drops what was not committed. */
  @Override
  default void close() throws IOException {}
}
