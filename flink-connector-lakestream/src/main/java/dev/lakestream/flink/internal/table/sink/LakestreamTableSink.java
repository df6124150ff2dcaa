package dev.lakestream.flink.internal.table.sink;

import dev.lakestream.flink.LakestreamPartitioner;
import dev.lakestream.flink.internal.sink.Encoding;
import dev.lakestream.flink.internal.sink.RecordEncoder;
import dev.lakestream.flink.internal.sink.RecordSink;
import dev.lakestream.flink.internal.sink.SinkConfig;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The target of an INSERT. It takes inserts, upserts, or the changes that its format can encode.
 */
public final class LakestreamTableSink implements DynamicTableSink, SupportsWritingMetadata {
  private final TableBinding table;
  private final SinkConfig config;
  private final @Nullable LakestreamPartitioner<RowData> partitioner;
  private List<String> metadataNames = List.of();

  private LakestreamTableSink(
      TableBinding table, SinkConfig config, @Nullable LakestreamPartitioner<RowData> partitioner) {
    this.table = table;
    this.config = config;
    this.partitioner = partitioner;
  }

  /** {@code binding} refuses unknown options, so it runs after those that we can explain. */
  public static LakestreamTableSink of(
      DynamicTableFactory.Context context, Supplier<TableBinding> binding) {
    SinkOptions.refuseNeedless(context.getCatalogTable().getOptions());
    TableBinding table = binding.get();
    if (table.view() instanceof TableBinding.Typed typed) {
      table
          .streams()
          .forEach(stream -> TypedEncoders.checkRequiredColumns(typed.columns(), stream));
    }
    return new LakestreamTableSink(
        table, SinkOptions.toConfig(table), TablePartitioner.of(table, context.getClassLoader()));
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    if (table.upsert()) {
      return Upserts.MODE;
    }
    return table.view() instanceof TableBinding.Formatted formatted
        ? formatted.value().encoding().get().getChangelogMode()
        : ChangelogMode.insertOnly();
  }

  @Override
  public Map<String, DataType> listWritableMetadata() {
    return WritableMetadata.of(table.view());
  }

  @Override
  public void applyWritableMetadata(List<String> names, DataType consumedType) {
    metadataNames = List.copyOf(names);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    WritableMetadata metadata =
        new WritableMetadata(
            config.streams(), DataType.getFieldCount(table.physicalType()), metadataNames);
    return SinkV2Provider.of(
        new RecordSink<>(
            config, new Encoding<>(metadata.selector(), encoders(context, metadata), partitioner)),
        table.options().get(SinkOptions.PARALLELISM));
  }

  private RecordEncoder.Factory<RowData> encoders(Context context, WritableMetadata metadata) {
    if (table.view() instanceof TableBinding.Formatted formatted) {
      TableBinding.Part key = formatted.key();
      return new FormatEncoders(
          key == null ? null : FormatEncoders.Part.of(key, context),
          FormatEncoders.Part.of(formatted.value(), context),
          table.upsert(),
          metadata);
    }
    List<Column> columns = ((TableBinding.Typed) table.view()).columns();
    return new TypedEncoders(
        columns,
        table.primaryKey().stream().map(columns::get).map(Column::name).toList(),
        metadata);
  }

  @Override
  public DynamicTableSink copy() {
    LakestreamTableSink copy = new LakestreamTableSink(table, config, partitioner);
    copy.metadataNames = metadataNames;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Lakestream " + table;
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
