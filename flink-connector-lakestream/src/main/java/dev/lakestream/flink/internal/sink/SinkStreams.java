package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.lineage.StreamDataset;
import dev.lakestream.internal.catalog.PlannedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertex;

/**
 * The streams that a sink may write.
 *
 * @param planned those whose schema the job was planned against
 */
public record SinkStreams(StreamSelection selection, PlannedStreams planned)
    implements Serializable {
  public static SinkStreams only(StreamId stream) {
    return new SinkStreams(StreamSelection.named(List.of(stream)), PlannedStreams.NONE);
  }

  public static SinkStreams any() {
    return new SinkStreams(StreamSelection.matching(Pattern.compile(".*")), PlannedStreams.NONE);
  }

  /** Empty for a pattern. */
  public List<StreamId> named() {
    return selection instanceof StreamSelection.Named list ? list.ids() : List.of();
  }

  /** Each must exist, and be the stream that the job was planned against. */
  List<StreamRef> loadNamed(Streams streams) {
    Map<StreamId, StreamRef> known = new HashMap<>();
    planned.refs().forEach(ref -> known.put(ref.id(), ref));
    return named().stream()
        .map(id -> known.containsKey(id) ? streams.load(known.get(id)) : streams.load(id))
        .map(StreamDescriptor::ref)
        .toList();
  }

  public LineageVertex lineage(WarehouseConfig warehouse) {
    List<LineageDataset> datasets = new ArrayList<>();
    named().forEach(id -> datasets.add(StreamDataset.of(warehouse, id)));
    if (selection instanceof StreamSelection.Matching matching) {
      datasets.add(StreamDataset.matching(warehouse, matching.pattern()));
    }
    return () -> datasets;
  }

  @Override
  public String toString() {
    return switch (named().size()) {
      case 0 -> "the streams that match " + selection;
      case 1 -> "stream " + selection;
      default -> "streams " + selection;
    };
  }
}
