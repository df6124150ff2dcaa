package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.flink.internal.sink.RecordEncoder;
import dev.lakestream.flink.internal.sink.RecordSink;
import dev.lakestream.flink.internal.sink.SinkConfig;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** The target of an INSERT. It takes inserts only. */
public final class LakestreamTableSink implements DynamicTableSink, SupportsWritingMetadata {
  private final TableBinding table;
  private final SinkConfig config;
  private List<String> metadataNames = List.of();

  public LakestreamTableSink(TableBinding table) {
    this.table = table;
    this.config = SinkOptions.toConfig(table);
    if (table.view() instanceof TableBinding.Typed typed) {
      checkRequiredColumns(names(typed));
    }
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.insertOnly();
  }

  @Override
  public Map<String, DataType> listWritableMetadata() {
    return table.view() instanceof TableBinding.Typed
        ? WritableMetadata.ofTypedTable()
        : WritableMetadata.ofFormattedTable();
  }

  @Override
  public void applyWritableMetadata(List<String> names, DataType consumedType) {
    metadataNames = List.copyOf(names);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    return SinkV2Provider.of(
        new RecordSink<>(config, encoders(context)), table.options().get(SinkOptions.PARALLELISM));
  }

  private RecordEncoder.Factory<RowData> encoders(Context context) {
    int physicalCount = DataType.getFieldCount(table.physicalType());
    WritableMetadata metadata = new WritableMetadata(config.stream(), physicalCount, metadataNames);
    if (table.view() instanceof TableBinding.Formatted formatted) {
      return RowEncoders.formatted(
          formatted.value().encoding().get().createRuntimeEncoder(context, table.physicalType()),
          physicalCount,
          metadata);
    }
    return RowEncoders.typed(names((TableBinding.Typed) table.view()), metadata);
  }

  private void checkRequiredColumns(List<String> declared) {
    for (Column column : table.stream().schema().columns()) {
      if (!column.nullable() && !declared.contains(column.name())) {
        throw INVALID.error(
            "Cannot write to stream %s from a table that leaves out its column %s. Declare that column.",
            config.stream(), column);
      }
    }
  }

  private static List<String> names(TableBinding.Typed typed) {
    return typed.columns().stream().map(Column::name).toList();
  }

  @Override
  public DynamicTableSink copy() {
    LakestreamTableSink copy = new LakestreamTableSink(table);
    copy.metadataNames = metadataNames;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Lakestream " + config.stream();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof LakestreamTableSink that
        && table.equals(that.table)
        && metadataNames.equals(that.metadataNames);
  }

  @Override
  public int hashCode() {
    return Objects.hash(table, metadataNames);
  }
}
