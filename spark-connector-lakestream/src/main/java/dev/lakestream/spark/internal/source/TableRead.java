package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.PlannedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.Bound;
import dev.lakestream.spark.internal.scan.Read;
import dev.lakestream.spark.internal.scan.ReadOptions;
import dev.lakestream.spark.internal.scan.RowProjection;
import dev.lakestream.spark.internal.scan.Selection;
import dev.lakestream.spark.internal.scan.Subject;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The reading side of a catalog's table.
 *
 * @param asOfMillis the time to read the stream as of, or null for now
 */
public record TableRead(
    WarehouseConfig config, StreamDescriptor stream, @Nullable Long asOfMillis) {
  /** The columns are this stream's own, so not even another of the same name will do. */
  private record WholeStream(StreamRef stream, PlannedStreams planned) implements Subject {
    // Loaded again, as a view or a DataFrame may be older than some of the partitions.
    @Override
    public List<Selection> select(Streams streams) {
      return List.of(Selection.whole(planned.view(streams.load(stream))));
    }

    @Override
    public List<Selection> selectRemaining(Streams streams) {
      return List.of(
          Selection.whole(
              find(streams, stream)
                  .orElseThrow(
                      () ->
                          DATA_LOSS.error(
                              "Stream %s was dropped while this query read it. To read a new stream of that name, start the query again with option 'failOnDataLoss' set to false.",
                              stream.id()))));
    }

    @Override
    public boolean includes(StreamId id) {
      return id.equals(stream.id());
    }

    @Override
    public Optional<StreamDescriptor> find(Streams streams, StreamRef ref) {
      return ref.equals(stream) ? streams.find(ref).map(planned::view) : Optional.empty();
    }

    @Override
    public String toString() {
      return stream.id().toString();
    }
  }

  public StructType schema() {
    return SparkTypes.toSpark(stream.schema().userTableColumns());
  }

  public Set<TableCapability> capabilities() {
    return StreamScanBuilder.CAPABILITIES;
  }

  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    Map<String, String> options = ReadOptions.respell(given.asCaseSensitiveMap(), ReadOptions.KEYS);
    if (asOfMillis != null) {
      // Spark has applied this option already, under whatever name the session gives it.
      String applied = SQLConf.get().getConf(SQLConf.TIME_TRAVEL_TIMESTAMP_KEY());
      options.keySet().removeIf(applied::equalsIgnoreCase);
    }
    ReadOptions.checkKnown(options.keySet(), ReadOptions.KEYS, "a read of stream " + stream.id());
    ReadOptions parsed = ReadOptions.parse(options);
    return new StreamScanBuilder(
        new Read(
            config,
            new WholeStream(stream.ref(), PlannedStreams.of(List.of(stream))),
            asOfMillis == null ? parsed : parsed.asOf(asOfMillis),
            new RowProjection(stream.schema().tableColumns(), !stream.primaryKey().isEmpty())),
        // A table streams from its first row, as Delta's do.
        new Bound.Edge(Bound.EARLIEST));
  }
}
