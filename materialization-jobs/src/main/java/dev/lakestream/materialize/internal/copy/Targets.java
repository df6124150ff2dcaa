package dev.lakestream.materialize.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyOptions.ColumnChange;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.TablePlace;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Materializer.Feature;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The kinds of target and the connections that a job has. Safe from any thread. */
public final class Targets implements AutoCloseable {
  private static final Map<Feature, List<Option<?>>> OPTIONS =
      Map.of(
          Feature.PARTITIONS, List.of(CopyOptions.PARTITION_BY),
          Feature.SORTING, List.of(CopyOptions.SORT_BY),
          Feature.ROW_RETENTION, List.of(CopyOptions.ROW_RETENTION),
          Feature.FILES,
              List.of(
                  CopyOptions.TARGET_FILE_SIZE,
                  CopyOptions.COMPRESSION,
                  CopyOptions.SNAPSHOT_RETENTION,
                  CopyOptions.MAX_SNAPSHOTS));

  private static final Map<ColumnChange, Feature> CHANGES =
      Map.of(
          ColumnChange.DROP, Feature.DROP_COLUMNS,
          ColumnChange.RENAME, Feature.RENAME_COLUMNS,
          ColumnChange.REORDER, Feature.REORDER_COLUMNS);

  private final Warehouse warehouse;
  private final CopyFile file;
  private final Map<String, Materializer> byName = new TreeMap<>();
  private final Map<String, TablePlace> places = new ConcurrentHashMap<>();

  public Targets(Warehouse warehouse, CopyFile file, Iterable<Materializer> kinds) {
    this.warehouse = warehouse;
    this.file = file;
    kinds.forEach(kind -> byName.put(kind.name(), kind));
  }

  /** An attached topic's are in the job's file. */
  List<CopyPolicy> copiesOf(StreamDescriptor stream) {
    return stream.isAttached()
        ? file.copiesOf(stream)
        : StreamCopies.fetch(warehouse.storage(), stream);
  }

  Warehouse warehouse() {
    return warehouse;
  }

  CopyFile file() {
    return file;
  }

  /** Fails if the target would pass over one of the options. */
  void check(CopyPolicy policy) {
    policy.checkWhole();
    Set<Feature> features = kindOf(policy).features();
    List<String> idle = new ArrayList<>();
    OPTIONS.forEach(
        (feature, options) ->
            options.stream()
                .filter(option -> policy.has(option) && !features.contains(feature))
                .forEach(option -> idle.add(option.key())));
    if (policy.isKeyed() && !features.contains(Feature.KEYS)) {
      idle.add(CopyOptions.MODE.key());
    }
    if (!features.contains(Feature.PROPERTIES)) {
      policy.properties().keySet().forEach(key -> idle.add(CopyOptions.PROPERTIES + key));
    }
    if (!possibleChanges(policy).containsAll(allowedChanges(policy))) {
      idle.add(CopyOptions.EVOLUTION.key());
    }
    if (!idle.isEmpty()) {
      throw INVALID.error(
          "Target %s cannot do what option '%s' asks. Remove it.",
          policy.target(), policy.key(Collections.min(idle)));
    }
  }

  Set<ColumnChange> allowedChanges(CopyPolicy policy) {
    return policy.evolution().orElseGet(() -> possibleChanges(policy));
  }

  private Set<ColumnChange> possibleChanges(CopyPolicy policy) {
    Set<ColumnChange> changes = EnumSet.allOf(ColumnChange.class);
    changes.removeIf(
        change ->
            CHANGES.containsKey(change)
                && !kindOf(policy).features().contains(CHANGES.get(change)));
    return changes;
  }

  Target open(CopyPolicy policy, TableTemplate.Name table) throws IOException {
    return kindOf(policy).open(new CopySpec(this, policy, table));
  }

  private Materializer kindOf(CopyPolicy policy) {
    Materializer kind = byName.get(policy.target());
    if (kind == null) {
      throw INVALID.error(
          "The job has no target '%s', only %s. Correct option '%s', or give the job the target's jar with --target-jar; clickhouse and opensearch are in the bundle of lakestream-targets.",
          policy.target(), String.join(", ", byName.keySet()), policy.key(CopyOptions.TARGET));
    }
    return kind;
  }

  /** The connection's, or the warehouse's own if the copy names none and the job has none. */
  TablePlace placeOf(CopyPolicy policy) {
    String name = policy.connection();
    Map<String, String> options = file.connection(name);
    if (!options.isEmpty()) {
      return places.computeIfAbsent(
          name,
          unused ->
              TablePlace.open(warehouse, WarehouseConfig.ofTables(options, "connection " + name)));
    }
    return warehouse
        .tablePlace()
        .filter(own -> !policy.has(CopyOptions.CONNECTION))
        .orElseThrow(
            () ->
                INVALID.error(
                    "The job has no place for the table. Set 'connection.%s.warehouse' in its --copies file.",
                    name));
  }

  @Override
  public void close() throws IOException {
    for (TablePlace place : places.values()) {
      place.close();
    }
  }
}
