package dev.lakestream.flink.internal.lineage;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;

/**
 * A stream, named alike by the jobs that write it and those that read it. Of the warehouse's
 * options it holds only the location, since the others may be secret.
 */
public record StreamDataset(String namespace, String name) implements LineageDataset {

  public static StreamDataset of(WarehouseConfig warehouse, StreamId stream) {
    return new StreamDataset(namespaceOf(warehouse), stream.toString());
  }

  /** Stands for streams that are not known until the job runs. */
  public static StreamDataset matching(WarehouseConfig warehouse, Pattern streams) {
    return new StreamDataset(namespaceOf(warehouse), streams.pattern());
  }

  private static String namespaceOf(WarehouseConfig warehouse) {
    return "lakestream:" + warehouse;
  }

  @Override
  public Map<String, LineageDatasetFacet> facets() {
    return Map.of();
  }
}
