package dev.lakestream.flink.internal.table.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.RecordReading;
import dev.lakestream.flink.internal.source.ScanSource;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.flink.internal.table.TableOptions;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.read.plan.RowCounts;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.catalog.Column.MetadataColumn;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsStatisticReport;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/** A table's streams as the planner sees them. */
public final class LakestreamTableSource
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsReadingMetadata,
        SupportsFilterPushDown,
        SupportsLimitPushDown,
        SupportsWatermarkPushDown,
        SupportsStatisticReport {
  private static final String FORMAT_METADATA = "value.";

  private final TableBinding table;
  private SourceSettings settings;
  private List<List<Integer>> projection;
  private List<String> metadata;
  private DataType producedType;
  private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

  public LakestreamTableSource(TableBinding table) {
    if (table.upsert() && table.batch() && !table.hasOneStream()) {
      throw INVALID.error(
          "Cannot read a table with a PRIMARY KEY over %s in batch mode: across streams, no record of a key is the latest. Name one stream, or run in streaming mode with 'scan.bounded.mode'.",
          table.selection());
    }
    this.table = table;
    this.settings = SourceOptions.settings(table);
    this.producedType = table.physicalType();
    this.projection =
        IntStream.range(0, DataType.getFieldCount(producedType)).mapToObj(List::of).toList();
    // When the planner merges two scans, it applies their filter before their metadata.
    List<String> declared =
        table.schema().getColumns().stream()
            .filter(MetadataColumn.class::isInstance)
            .map(column -> ((MetadataColumn) column).getMetadataKey().orElse(column.getName()))
            .toList();
    this.metadata = listReadableMetadata().keySet().stream().filter(declared::contains).toList();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    if (table.upsert()) {
      return givesUpserts() ? ChangelogMode.upsert() : ChangelogMode.insertOnly();
    }
    return table.view() instanceof TableBinding.Formatted formatted
        ? formatted.value().decoding().get().getChangelogMode()
        : ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    Reading<?, RowData> reading = reading(context);
    ScanSource<RowData> source =
        table.upsert() && table.batch()
            ? new ScanSource<>(
                settings.withSplitting(SourceSettings.Splitting.WHOLE_PARTITIONS),
                new LatestPerKey<>(reading))
            : new ScanSource<>(settings, reading);
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment environment) {
        DataStreamSource<RowData> rows =
            environment.fromSource(source, watermarks, asSummaryString());
        provider.generateUid("lakestream").ifPresent(rows::uid);
        return rows;
      }

      @Override
      public boolean isBounded() {
        return source.getBoundedness() == Boundedness.BOUNDED;
      }

      @Override
      public Optional<Integer> getParallelism() {
        return table.options().getOptional(SourceOptions.PARALLELISM);
      }
    };
  }

  private Reading<?, RowData> reading(ScanContext context) {
    if (table.view() instanceof TableBinding.Formatted formatted) {
      return formatReading(formatted, context);
    }
    TableBinding.Typed view = (TableBinding.Typed) table.view();
    TypedReading typed =
        new TypedReading(
            new TypedReading.Request(
                view.columns(),
                table.primaryKey().stream().map(i -> view.columns().get(i).name()).toList(),
                projection.stream().map(path -> FieldPaths.names(view.columns(), path)).toList(),
                recordMetadata(),
                givesUpserts(),
                context.createTypeInformation(producedType)));
    TableBinding.Formatted json = view.json();
    return json == null ? typed : new JsonReading(typed, formatReading(json, context));
  }

  private RecordReading<RowData> formatReading(TableBinding.Formatted view, ScanContext context) {
    List<String> formatMetadata =
        metadata.stream()
            .filter(key -> key.startsWith(FORMAT_METADATA))
            .map(key -> key.substring(FORMAT_METADATA.length()))
            .toList();
    FormatDecoders decoders =
        new FormatDecoders(view, table.physicalType(), projection, formatMetadata, context);
    return new RecordReading<>(
        new FormatDeserializer(
            decoders.key,
            decoders.value,
            decoders.fields,
            recordMetadata(),
            givesUpserts(),
            context.createTypeInformation(producedType)));
  }

  private MetadataColumns recordMetadata() {
    return new MetadataColumns(
        metadata.stream()
            .filter(key -> !key.startsWith(FORMAT_METADATA))
            .map(ReadableMetadata::of)
            .toList(),
        TableOptions.namesTopics(table.options()));
  }

  private boolean givesUpserts() {
    return table.upsert() && !table.batch();
  }

  @Override
  public boolean supportsNestedProjection() {
    return true;
  }

  @Override
  public void applyProjection(int[][] fields, DataType newType) {
    projection = Arrays.stream(fields).map(path -> Arrays.stream(path).boxed().toList()).toList();
    producedType = newType;
  }

  /** The format's come first, as they do in the produced row. */
  @Override
  public Map<String, DataType> listReadableMetadata() {
    Map<String, DataType> types = new LinkedHashMap<>();
    if (table.view() instanceof TableBinding.Formatted formatted) {
      Map<String, DataType> ofFormat = formatted.value().decoding().get().listReadableMetadata();
      ofFormat.forEach((key, type) -> types.put(FORMAT_METADATA + key, type));
    }
    types.putAll(ReadableMetadata.types());
    return types;
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType newType) {
    metadata = List.copyOf(keys);
    producedType = newType;
  }

  /** Filters only prune, so Flink keeps them all. The plan shows those that can prune. */
  @Override
  public Result applyFilters(List<ResolvedExpression> conditions) {
    Pruning pruning = new Pruning(table, projection, metadata);
    List<ResolvedExpression> accepted =
        conditions.stream()
            .filter(condition -> mayPrune() && pruning.translate(condition).prunes())
            .toList();
    if (!accepted.isEmpty()) {
      settings =
          settings.withFilter(Filter.and(accepted.stream().map(pruning::translate).toList()));
    }
    return Result.of(accepted, conditions.stream().map(Pruning::handedBack).toList());
  }

  /**
   * A record that a filter rejects still counts where it replaces or retracts another, and where it
   * moves the watermark.
   */
  private boolean mayPrune() {
    return !table.upsert()
        && isInsertOnly()
        && (table.batch() || table.schema().getWatermarkSpecs().isEmpty());
  }

  @Override
  public void applyLimit(long limit) {
    if (isInsertOnly()) {
      settings = settings.withLimit(limit);
    }
  }

  private boolean isInsertOnly() {
    return getChangelogMode().containsOnly(RowKind.INSERT);
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
  }

  @Override
  public TableStats reportStatistics() {
    try (Warehouse warehouse = Warehouse.open(table.warehouse())) {
      return new TableStats(
          table.streams().stream()
              .mapToLong(stream -> RowCounts.estimate(warehouse.storage(), stream))
              .sum());
    }
  }

  @Override
  public DynamicTableSource copy() {
    LakestreamTableSource copy = new LakestreamTableSource(table);
    copy.settings = settings;
    copy.projection = projection;
    copy.metadata = metadata;
    copy.producedType = producedType;
    copy.watermarks = watermarks;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Lakestream " + table.selection();
  }
}
