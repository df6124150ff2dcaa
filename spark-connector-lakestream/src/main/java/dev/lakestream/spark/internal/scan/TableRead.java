package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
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
  public StructType schema() {
    return SparkTypes.toSpark(stream.schema().userTableColumns());
  }

  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    if (asOfMillis != null) {
      throw dev.lakestream.api.LakestreamException.Kind.INVALID.error(
          "Cannot read stream %s AS OF a time. Use the read option 'endingTimestamp'.",
          stream.id());
    }
    Map<String, String> options = ReadOptions.respell(given.asCaseSensitiveMap(), ReadOptions.KEYS);
    ReadOptions.checkKnown(options.keySet(), ReadOptions.KEYS, "a read of stream " + stream.id());
    return new StreamScanBuilder(
        config,
        // Loaded again, as a view or a DataFrame may be older than some of the partitions.
        streams -> List.of(Selection.whole(streams.load(stream.ref()))),
        ReadOptions.parse(options),
        new RowProjection(stream.schema().userTableColumns()),
        names -> new RowProjection(names.stream().map(stream.schema()::tableColumn).toList()));
  }
}
