package dev.lakestream.internal.transaction;

import dev.lakestream.internal.catalog.StreamRef;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;

/**
 * What a task needs to take part in a {@link LeasedWrite}.
 *
 * @param writer the key of the record that holds the lease
 * @param opened the streams whose staging record exists already
 */
public record WriteTicket(UUID write, String writer, List<StreamRef> opened)
    implements Serializable {
  /** All tasks share one transaction in each stream. */
  PreparedCommit transactionIn(StreamRef stream) {
    return new PreparedCommit(stream, new StagingId(write, 0, stream.incarnation()).toString());
  }
}
