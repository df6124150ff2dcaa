package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.spark.internal.write.AppendOnlyTable;
import dev.lakestream.spark.internal.write.StreamWriteBuilder;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Records as they are stored: those of the subscribed streams to read, or any stream's to write.
 */
final class RecordTable implements SupportsRead, SupportsMetadataColumns, AppendOnlyTable {
  private final FormatRead read;
  private final Optional<String> readOption;
  private final boolean takesBatches;

  /** Unless {@code takesBatches}, Spark hands a batch write to {@link LakestreamSource}. */
  RecordTable(StructType schema, Map<String, String> options, boolean takesBatches) {
    this.read = new FormatRead(schema, options);
    this.readOption = options.keySet().stream().filter(FormatRead::isReadOption).findAny();
    // An INSERT into a table that was defined for reading gets through, to be told why not.
    this.takesBatches =
        takesBatches
            || Subscription.KEYS.stream()
                .anyMatch(new CaseInsensitiveStringMap(options)::containsKey);
  }

  @Override
  public String name() {
    return read.name();
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(read.schema());
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return read.metadataColumns();
  }

  @Override
  public Set<TableCapability> capabilities() {
    Set<TableCapability> all = AppendOnlyTable.withWrites(read.capabilities());
    if (!takesBatches) {
      all.remove(TableCapability.BATCH_WRITE);
    }
    return all;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return read.newScanBuilder(options);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (readOption.isPresent()) {
      throw INVALID.error(
          "Cannot write with option '%s', which is for reads. Write a DataFrame in the lakestream format with option 'topic', or insert into the stream's table in a lakestream catalog.",
          readOption.get());
    }
    return StreamWriteBuilder.ofFormat(info);
  }
}
