package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import scala.jdk.javaapi.OptionConverters;

/**
 * What the scans of one query have seen of the streams, so that all of them see the same.
 *
 * <p>A table cannot hold this, as it lives as long as a view or DataFrame, and no execution id
 * exists yet when a query is explained or optimised early. But Spark builds all of a query's scans,
 * its subqueries' too, in one run of the optimiser, and shows that run's tracker to the thread.
 */
public final class QueryScope {
  private static final Map<QueryPlanningTracker, QueryScope> BY_QUERY =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Map<SubjectKey, List<Selection>> selections = new ConcurrentHashMap<>();
  private final Map<StreamKey, Extent> extents = new ConcurrentHashMap<>();

  private record SubjectKey(WarehouseConfig config, Subject subject) {}

  // By location, since a catalog and a raw read may open one warehouse with different options.
  private record StreamKey(String location, StreamRef stream) {}

  /** That of the query which this thread is optimising, if any. */
  public static Optional<QueryScope> current() {
    return OptionConverters.toJava(QueryPlanningTracker.get())
        .map(tracker -> BY_QUERY.computeIfAbsent(tracker, query -> new QueryScope()));
  }

  List<Selection> select(Read read, Streams streams) {
    return selections.computeIfAbsent(
        new SubjectKey(read.config(), read.subject()), key -> read.subject().select(streams));
  }

  Extent extent(Read read, Storage storage, StreamDescriptor stream) {
    return extents.computeIfAbsent(
        new StreamKey(read.config().toString(), stream.ref()),
        key -> Extent.fetch(storage, stream));
  }
}
