package dev.lakestream.internal.catalog;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The streams that a query was planned against, each with the schema version that it had then. A
 * query loads its streams again to find new partitions, and must not so take up other columns.
 */
public record PlannedStreams(Map<StreamRef, Integer> schemaVersions) implements Serializable {
  public static final PlannedStreams NONE = new PlannedStreams(Map.of());

  public static PlannedStreams of(List<StreamDescriptor> streams) {
    return new PlannedStreams(
        streams.stream()
            .collect(Collectors.toMap(StreamDescriptor::ref, stream -> stream.schema().version())));
  }

  public Set<StreamRef> refs() {
    return schemaVersions.keySet();
  }

  /** The stream as it is now, but with the columns that the query knows, if it knows the stream. */
  public StreamDescriptor view(StreamDescriptor current) {
    Integer version = schemaVersions.get(current.ref());
    return version == null ? current : current.atSchemaVersion(version);
  }
}
