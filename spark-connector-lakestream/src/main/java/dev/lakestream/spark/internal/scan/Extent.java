package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.util.List;

/** Where a stream's partitions began and ended at one look. Both lists are in partition order. */
public record Extent(List<Long> earliest, List<Long> latest) {
  public static Extent fetch(Storage storage, StreamDescriptor stream) {
    // In this order, a trim that comes between the two cannot put a start above its end.
    List<Long> earliest = Offsets.earliest(storage, stream);
    return new Extent(earliest, Offsets.latest(storage, stream));
  }

  /** The selection without the partitions that were added after this look. */
  Selection narrow(Selection selection) {
    return new Selection(
        selection.stream(),
        selection.partitions().stream().filter(partition -> partition < latest.size()).toList());
  }
}
