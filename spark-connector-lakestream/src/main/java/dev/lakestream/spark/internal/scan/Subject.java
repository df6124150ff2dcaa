package dev.lakestream.spark.internal.scan;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import java.util.List;
import java.util.Optional;

/** The streams and partitions that a read covers. They are looked up for each query or batch. */
public interface Subject {
  /** As they are now. Fails if a stream that the user named is missing. */
  List<Selection> select(Streams streams);

  /** The same for a running query, which has its own way to report a missing stream. */
  List<Selection> selectRemaining(Streams streams);

  boolean includes(StreamId id);

  /** A stream that a checkpoint names, if this read can still go through it. */
  Optional<StreamDescriptor> find(Streams streams, StreamRef ref);
}
