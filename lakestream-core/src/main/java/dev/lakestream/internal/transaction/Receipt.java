package dev.lakestream.internal.transaction;

import java.util.List;
import java.util.Map;

/**
 * The outcome of the last write of a {@link WriteChain}.
 *
 * @param note what its writer committed with the records
 * @param spans by partition, the offsets that its records got, in the order of their writing
 */
public record Receipt(long epoch, String note, Map<Integer, List<Span>> spans) {
  /** Records with consecutive offsets. */
  public record Span(long baseOffset, int count) {}
}
