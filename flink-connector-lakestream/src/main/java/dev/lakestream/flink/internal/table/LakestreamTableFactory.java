package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.sink.LakestreamTableSink;
import dev.lakestream.flink.internal.table.sink.SinkOptions;
import dev.lakestream.flink.internal.table.source.LakestreamTableSource;
import dev.lakestream.flink.internal.table.source.SourceOptions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes sources and sinks, for a catalog's tables and for {@code 'connector' = 'lakestream'}. */
public final class LakestreamTableFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  public static final String IDENTIFIER = "lakestream";

  /** The options that belong to Flink's reads and writes, not to the stream. */
  public static final Set<ConfigOption<?>> FLINK_OPTIONS =
      Stream.concat(SourceOptions.ALL.stream(), SinkOptions.ALL.stream())
          .collect(Collectors.toUnmodifiableSet());

  public static final ConfigOption<String> STREAM = text("stream");
  private static final ConfigOption<String> VALUE_FORMAT = text("value.format");

  private final @Nullable WarehouseConfig catalogWarehouse;

  /** For tables that name their warehouse and stream. Flink's service loader calls this. */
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

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return catalogWarehouse == null ? Set.of(text(WarehouseConfig.WAREHOUSE), STREAM) : Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    Set<ConfigOption<?>> options = new HashSet<>(FLINK_OPTIONS);
    StreamOptions.KEYS.forEach(key -> options.add(text(key)));
    if (catalogWarehouse == null) {
      WarehouseConfig.KEYS.forEach(key -> options.add(text(key)));
      options.add(VALUE_FORMAT);
    }
    options.removeAll(requiredOptions());
    return options;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new LakestreamTableSource(bind(context, true));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new LakestreamTableSink(bind(context, false));
  }

  private TableBinding bind(Context context, boolean reading) {
    TableRules.check(context.getCatalogTable());
    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
    FactoryUtil.validateFactoryOptions(this, helper.getOptions());
    Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
    WarehouseConfig warehouse =
        catalogWarehouse == null ? WarehouseConfig.pickedFrom(options) : catalogWarehouse;
    StreamDescriptor stream;
    try (Warehouse opened = Warehouse.open(warehouse)) {
      stream = opened.streams().load(streamId(context, helper.getOptions()));
    }

    DataType physicalType = context.getPhysicalRowDataType();
    TableBinding.View view = catalogWarehouse == null ? ownFormat(helper, stream, reading) : null;
    if (catalogWarehouse == null) {
      // Here it is the table's view of the bytes, not the stream's option.
      options.remove(FactoryUtil.FORMAT.key());
      helper.validateExcept(WarehouseConfig.KEY_PREFIXES.toArray(String[]::new));
    } else {
      helper.validate();
    }
    checkStreamOptions(options, stream);
    if (view == null) {
      RowType row = (RowType) physicalType.getLogicalType();
      view = new TableBinding.Typed(ColumnMatcher.match(row, stream, reading));
    }
    boolean batch =
        context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    return new TableBinding(warehouse, stream, helper.getOptions(), physicalType, view, batch);
  }

  private StreamId streamId(Context context, ReadableConfig options) {
    ObjectIdentifier table = context.getObjectIdentifier();
    return catalogWarehouse == null
        ? StreamId.parse(options.get(STREAM))
        : new StreamId(table.getDatabaseName(), table.getObjectName());
  }

  /** The Flink format that the table asks for, or null if the stream's own format will do. */
  private static TableBinding.@Nullable Formatted ownFormat(
      FactoryUtil.TableFactoryHelper helper, StreamDescriptor stream, boolean reading) {
    ReadableConfig options = helper.getOptions();
    boolean prefixed = options.getOptional(VALUE_FORMAT).isPresent();
    if (prefixed && options.getOptional(FactoryUtil.FORMAT).isPresent()) {
      throw INVALID.error("Options 'format' and 'value.format' mean the same. Set only one.");
    }
    ConfigOption<String> option = prefixed ? VALUE_FORMAT : FactoryUtil.FORMAT;
    String name = options.get(option);
    // Options such as json.ignore-parse-errors ask for Flink's own format, which applies them.
    boolean tuned =
        options.toMap().keySet().stream().anyMatch(key -> key.matches("(value\\.)?json\\..*"));
    if (name == null
        || (name.equals("json") && !tuned && stream.option(StreamOptions.FORMAT) == Format.JSON)) {
      return null;
    }
    TableBinding.Formatted formatted =
        new TableBinding.Formatted(
            () -> helper.discoverDecodingFormat(DeserializationFormatFactory.class, option),
            () -> helper.discoverEncodingFormat(SerializationFormatFactory.class, option));
    // Discovery checks the format's options, and tells the helper that they are known.
    Object unused = reading ? formatted.decoding().get() : formatted.encoding().get();
    return formatted;
  }

  /** A table may repeat its stream's options, as one made with LIKE does, but not change them. */
  private static void checkStreamOptions(Map<String, String> options, StreamDescriptor stream) {
    for (Option<?> option : StreamOptions.ALL) {
      if (options.containsKey(option.key()) && !option.get(options).equals(stream.option(option))) {
        throw INVALID.error(
            "Option '%s' belongs to stream %s, where it has another value. Remove it here, and set it with CREATE TABLE or ALTER TABLE in a lakestream catalog.",
            option.key(), stream.id());
      }
    }
  }

  private static ConfigOption<String> text(String key) {
    return ConfigOptions.key(key).stringType().noDefaultValue();
  }
}
