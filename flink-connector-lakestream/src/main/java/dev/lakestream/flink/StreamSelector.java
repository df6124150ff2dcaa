package dev.lakestream.flink;

import java.io.Serializable;

/** Chooses the stream that an element is written to. The stream must exist by then. */
@FunctionalInterface
public interface StreamSelector<T> extends Serializable {
  /** Returns {@code namespace.name}, or a bare name for the default namespace. */
  String selectStream(T element);
}
