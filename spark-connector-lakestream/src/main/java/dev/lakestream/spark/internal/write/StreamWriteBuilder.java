package dev.lakestream.spark.internal.write;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.function.Function;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.connector.SupportsStreamingUpdateAsAppend;

/**
 * Checks a write's options and columns while Spark plans it. Spark plans each epoch anew, so a
 * streaming query uses partitions that were added while it ran.
 */
public final class StreamWriteBuilder
    implements SupportsOverwriteV2, SupportsDynamicOverwrite, SupportsStreamingUpdateAsAppend {
  private final StreamWrite write;

  private StreamWriteBuilder(StreamWrite write) {
    this.write = write;
  }

  /** For rows of a catalog's table. */
  public static WriteBuilder ofTable(WarehouseConfig config, StreamRef ref, LogicalWriteInfo info) {
    WriteOptions options = WriteOptions.ofTable(ref.id(), info.options().asCaseSensitiveMap());
    StreamDescriptor stream = load(config, streams -> streams.load(ref));
    RowLayout layout = TypedLayout.checked(stream, info.schema(), options.deletes());
    return new StreamWriteBuilder(new StreamWrite(config, layout, options, info.queryId()));
  }

  /** For rows with the columns of the Kafka sink. */
  public static WriteBuilder ofFormat(LogicalWriteInfo info) {
    WriteOptions options = WriteOptions.ofFormat(info.options().asCaseSensitiveMap());
    WarehouseConfig config = options.warehouse();
    StreamId topic = options.topic();
    RowLayout layout =
        new RecordLayout(
            topic == null ? null : load(config, streams -> streams.load(topic)), info.schema());
    return new StreamWriteBuilder(new StreamWrite(config, layout, options, info.queryId()));
  }

  @Override
  public Write build() {
    return write;
  }

  /** Spark also comes here for the output mode complete. */
  @Override
  public WriteBuilder overwrite(Predicate[] predicates) {
    throw Refusals.overwrite(write.target());
  }

  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    throw Refusals.overwrite(write.target());
  }

  private static StreamDescriptor load(
      WarehouseConfig config, Function<Streams, StreamDescriptor> load) {
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      return warehouse.storage().retrying(() -> load.apply(warehouse.streams()));
    } catch (LakestreamException e) {
      throw WriteDriver.orInterruption(e);
    }
  }
}
