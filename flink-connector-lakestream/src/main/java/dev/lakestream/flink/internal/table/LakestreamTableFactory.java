package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.sink.LakestreamTableSink;
import dev.lakestream.flink.internal.table.sink.SinkOptions;
import dev.lakestream.flink.internal.table.source.LakestreamTableSource;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes sources and sinks, for a catalog's tables and for {@code 'connector' = 'lakestream'}. */
public final class LakestreamTableFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  public static final String IDENTIFIER = "lakestream";

  private final @Nullable WarehouseConfig catalogWarehouse;

  /** For tables that name their warehouse and streams. Flink's service loader calls this. */
  public LakestreamTableFactory() {
    this.catalogWarehouse = null;
  }

  /** For a catalog's tables, which so need not carry the warehouse's options and secrets. */
  public LakestreamTableFactory(WarehouseConfig catalogWarehouse) {
    this.catalogWarehouse = catalogWarehouse;
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  /** None here: the warehouse and the streams are asked for with errors that say more. */
  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    Set<ConfigOption<?>> options = new HashSet<>(TableOptions.FLINK);
    StreamOptions.KEYS.forEach(key -> options.add(TableOptions.text(key)));
    if (catalogWarehouse == null) {
      options.addAll(TableOptions.SUBJECT);
      WarehouseConfig.KEYS.forEach(key -> options.add(TableOptions.text(key)));
    }
    return options;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Optional<RefusedTable> refused = refusal(context);
    return refused.isPresent() ? refused.get() : new LakestreamTableSource(bind(context, true));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    Optional<RefusedTable> refused = refusal(context);
    return refused.isPresent()
        ? refused.get()
        : LakestreamTableSink.of(context, () -> bind(context, false));
  }

  private static Optional<RefusedTable> refusal(Context context) {
    try {
      KafkaProperties.check(context.getCatalogTable().getOptions());
      return Optional.empty();
    } catch (LakestreamException e) {
      return Optional.of(new RefusedTable(e));
    }
  }

  private TableBinding bind(Context context, boolean reading) {
    TableRules.check(context.getCatalogTable());
    if (reading) {
      // The table may be written too, and Flink would only call these options unknown.
      SinkOptions.refuseNeedless(context.getCatalogTable().getOptions());
    }
    FactoryUtil.TableFactoryHelper helper = helper(context);
    ReadableConfig options = helper.getOptions();
    FactoryUtil.validateFactoryOptions(this, options);
    ResolvedSchema schema = context.getCatalogTable().getResolvedSchema();
    TableFormats formats = new TableFormats(helper, schema, reading);

    ObjectIdentifier name = context.getObjectIdentifier();
    StreamSelection selection =
        catalogWarehouse == null
            ? TableOptions.selection(options)
            : StreamSelection.named(
                List.of(new StreamId(name.getDatabaseName(), name.getObjectName())));
    WarehouseConfig warehouse =
        catalogWarehouse == null ? WarehouseConfig.pickedFrom(options.toMap()) : catalogWarehouse;
    List<StreamDescriptor> streams;
    try (Warehouse opened = Warehouse.open(warehouse)) {
      streams = selection.resolve(opened.streams());
    }

    ColumnMatcher matcher = reading ? ColumnMatcher.READING : ColumnMatcher.WRITING;
    boolean typed =
        formats.valueName() == null
            || (catalogWarehouse != null && formats.isPlain(formatName(streams.get(0))));
    TableBinding.View view;
    boolean upsert = schema.getPrimaryKey().isPresent();
    if (typed) {
      view = typedView(schema, streams, matcher, null);
    } else if (canStandInForJson(formats, selection, schema, streams, matcher)) {
      // Flink's format cannot delete without a key format, so there the stream's codec does it all.
      view = typedView(schema, streams, matcher, upsert ? null : formats.discover());
    } else {
      TableBinding.Formatted formatted = formats.discover();
      view = formatted;
      upsert = TableFormats.isUpsert(schema, formatted.value(), reading);
    }
    List<String> prefixes = new ArrayList<>(List.of(CopyPolicy.PREFIX));
    if (catalogWarehouse == null) {
      prefixes.addAll(WarehouseConfig.KEY_PREFIXES);
    }
    helper.validateExcept(prefixes.toArray(String[]::new));
    streams.forEach(stream -> checkStreamOptions(options, formats, stream));
    boolean batch =
        context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    return new TableBinding(
        warehouse, selection, streams, options, schema, view, upsert, batch, zone(context));
  }

  private static ZoneId zone(Context context) {
    String zone = context.getConfiguration().get(TableConfigOptions.LOCAL_TIME_ZONE);
    return zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
        ? ZoneId.systemDefault()
        : ZoneId.of(zone);
  }

  private FactoryUtil.TableFactoryHelper helper(Context context) {
    Map<String, String> options = TableFormats.withSubjects(context.getCatalogTable().getOptions());
    return FactoryUtil.createTableFactoryHelper(
        this,
        new FactoryUtil.DefaultDynamicTableContext(
            context.getObjectIdentifier(),
            context.getCatalogTable().copy(options),
            context.getEnrichmentOptions(),
            context.getConfiguration(),
            context.getClassLoader(),
            context.isTemporary()));
  }

  private static TableBinding.Typed typedView(
      ResolvedSchema schema,
      List<StreamDescriptor> streams,
      ColumnMatcher matcher,
      TableBinding.@Nullable Formatted json) {
    List<Column> columns = FlinkTypes.toColumns(physicalRow(schema));
    for (StreamDescriptor stream : streams) {
      matcher.match(columns, stream);
      schema
          .getPrimaryKey()
          .map(UniqueConstraint::getColumns)
          .ifPresent(key -> ColumnMatcher.checkPrimaryKey(key, stream));
    }
    return new TableBinding.Typed(columns, json);
  }

  /**
   * Whether the streams' own codec, which reads Parquet column by column, gives what Flink's json
   * format would. A pattern may yet select a stream for which it does not.
   */
  private static boolean canStandInForJson(
      TableFormats formats,
      StreamSelection selection,
      ResolvedSchema schema,
      List<StreamDescriptor> streams,
      ColumnMatcher matcher) {
    RowType row = physicalRow(schema);
    return formats.isPlain("json")
        && selection instanceof StreamSelection.Named
        && FlinkTypes.isSameInJson(row)
        && streams.stream()
            .allMatch(
                stream ->
                    stream.option(StreamOptions.FORMAT) == Format.JSON
                        && matcher.fits(FlinkTypes.toColumns(row), stream));
  }

  /** A table may repeat its stream's options, as one made with LIKE does, but not change them. */
  private static void checkStreamOptions(
      ReadableConfig config, TableFormats formats, StreamDescriptor stream) {
    Map<String, String> options = new HashMap<>(config.toMap());
    // These are the table's own view of the bytes.
    options.remove(StreamOptions.FORMAT.key());
    if (formats.hasKey()) {
      options.remove(StreamOptions.KEY_FIELDS.key());
    }
    for (Option<?> option : StreamOptions.ALL) {
      if (options.containsKey(option.key()) && !option.get(options).equals(stream.option(option))) {
        throw belongsTo(stream, option.key());
      }
    }
    options.forEach(
        (key, value) -> {
          if (CopyPolicy.isKey(key) && !value.equals(stream.options().get(key))) {
            throw belongsTo(stream, key);
          }
        });
  }

  private static LakestreamException belongsTo(StreamDescriptor stream, String key) {
    return INVALID.error(
        "Option '%s' belongs to stream %s, where it has another value. %s",
        key,
        stream.id(),
        key.equals(StreamOptions.KEY_FIELDS.key())
            ? "Remove it, or make it the table's own by setting 'key.format'."
            : "Remove it here, and set it with CREATE TABLE or ALTER TABLE in a lakestream catalog.");
  }

  private static String formatName(StreamDescriptor stream) {
    return stream.option(StreamOptions.FORMAT).name().toLowerCase(Locale.ROOT);
  }

  private static RowType physicalRow(ResolvedSchema schema) {
    return (RowType) schema.toPhysicalRowDataType().getLogicalType();
  }
}
