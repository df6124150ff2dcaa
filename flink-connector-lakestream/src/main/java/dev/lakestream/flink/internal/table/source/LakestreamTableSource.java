package dev.lakestream.flink.internal.table.source;

import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.RecordReading;
import dev.lakestream.flink.internal.source.ScanSource;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.table.ColumnMatcher;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** A stream as the planner sees it. */
public final class LakestreamTableSource
    implements ScanTableSource,
        SupportsProjectionPushDown,
        SupportsReadingMetadata,
        SupportsWatermarkPushDown {

  private final TableBinding table;
  private final SourceSettings settings;
  private int[] projection;
  private List<ReadableMetadata> metadata = List.of();
  private DataType producedType;
  private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

  public LakestreamTableSource(TableBinding table) {
    this.table = table;
    this.settings = SourceOptions.settings(table);
    this.producedType = table.physicalType();
    this.projection = IntStream.range(0, DataType.getFieldCount(producedType)).toArray();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return table.view() instanceof TableBinding.Formatted formatted
        ? formatted.value().decoding().get().getChangelogMode()
        : ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    ScanSource<RowData> source = new ScanSource<>(settings, reading(context));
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
        return table.options().getOptional(FactoryUtil.SOURCE_PARALLELISM);
      }
    };
  }

  private Reading<?, RowData> reading(ScanContext context) {
    TypeInformation<RowData> type = context.createTypeInformation(producedType);
    if (table.view() instanceof TableBinding.Formatted formatted) {
      DeserializationSchema<RowData> format =
          formatted.value().decoding().get().createRuntimeDecoder(context, table.physicalType());
      return new RecordReading<>(new FormatDeserializer(format, projection, metadata, type));
    }
    List<Column> columns =
        ColumnMatcher.READING.match(((TableBinding.Typed) table.view()).columns(), table.stream());
    return new TypedReading(
        table.stream(),
        Arrays.stream(projection).mapToObj(columns::get).map(this::asScanned).toList(),
        metadata,
        type);
  }

  /** The column as the stream's data files have it. */
  private Column asScanned(Column column) {
    StreamSchema schema = table.stream().schema();
    return schema.userTableColumns().get(schema.columns().indexOf(column));
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType newType) {
    projection = Arrays.stream(fields).mapToInt(path -> path[0]).toArray();
    producedType = newType;
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    return ReadableMetadata.types();
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType newType) {
    metadata = keys.stream().map(ReadableMetadata::of).toList();
    producedType = newType;
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
  }

  @Override
  public DynamicTableSource copy() {
    LakestreamTableSource copy = new LakestreamTableSource(table);
    copy.projection = projection;
    copy.metadata = metadata;
    copy.producedType = producedType;
    copy.watermarks = watermarks;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Lakestream " + table.stream().id();
  }
}
