package dev.lakestream.internal.read;

import org.jspecify.annotations.Nullable;

/** The batches of one segment, in order. */
interface Batches<B> extends AutoCloseable {
  /** Null at the end; never an empty batch. */
  @Nullable B next();

  @Override
  default void close() {}
}
