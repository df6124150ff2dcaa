package dev.lakestream.materialize.internal.run;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.warehouse.Warehouse;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The streams that a job works on. */
public sealed interface Scope extends Serializable {
  /** Those of them that exist now. */
  List<StreamDescriptor> find(Warehouse warehouse);

  /** No stream, for ever: there is nothing to compact in an attached cluster. */
  record Nothing() implements Scope {
    @Override
    public List<StreamDescriptor> find(Warehouse warehouse) {
      return List.of();
    }
  }

  /** Every stream whose name matches, now or later. The job never ends. */
  record Matching(Pattern names) implements Scope {
    @Override
    public List<StreamDescriptor> find(Warehouse warehouse) {
      return warehouse.storage().retrying(warehouse.streams()::listAll).stream()
          .filter(stream -> names.matcher(stream.id().toString()).matches())
          .toList();
    }
  }

  /**
   * What some streams held when the job was submitted. The job ends once that is compacted.
   *
   * @param endOffsets of each stream whose index could be read
   */
  record Backlog(List<StreamRef> streams, Map<StreamRef, List<Long>> endOffsets) implements Scope {
    private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);

    public static Backlog of(Warehouse warehouse, List<StreamDescriptor> streams) {
      Map<StreamRef, List<Long>> endOffsets = new HashMap<>();
      for (StreamDescriptor stream : streams) {
        try {
          endOffsets.put(stream.ref(), Offsets.latest(warehouse.storage(), stream));
        } catch (LakestreamException e) {
          LOG.debug("Leaving it to the job to find the end of stream {}", stream.id(), e);
        }
      }
      return new Backlog(streams.stream().map(StreamDescriptor::ref).toList(), endOffsets);
    }

    @Override
    public List<StreamDescriptor> find(Warehouse warehouse) {
      Set<StreamRef> wanted = new HashSet<>(streams);
      return warehouse.storage().retrying(warehouse.streams()::listAll).stream()
          .filter(stream -> wanted.contains(stream.ref()))
          .toList();
    }

    public boolean isCompacted(Warehouse warehouse, StreamDescriptor stream) {
      List<Long> ends = endOffsets.get(stream.ref());
      return ends != null && warehouse.materializer().isCompactedTo(stream, ends);
    }
  }
}
