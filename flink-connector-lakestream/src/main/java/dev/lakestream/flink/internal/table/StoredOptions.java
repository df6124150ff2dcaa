package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.sink.SinkOptions;
import dev.lakestream.flink.internal.table.source.SourceOptions;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * The options of a lakestream catalog's table, sorted by where they are kept.
 *
 * @param stream the stream's own, which the stream checks. A PRIMARY KEY is not among them.
 * @param flink those that only Flink understands, its formats' included
 * @param formatted whether Flink's formats encode the table, as with {@code 'format' = 'csv'}. Its
 *     stream is then a raw one, of one BYTES column and no primary key, so the catalog must keep
 *     the table's physical columns and PRIMARY KEY itself.
 */
public record StoredOptions(
    Map<String, String> stream, Map<String, String> flink, boolean formatted) {

  /**
   * Checks a table that is being created or altered, so that what no query could accept is never
   * stored. {@code classLoader} finds its formats.
   */
  public static StoredOptions of(StreamId id, ResolvedCatalogTable table, ClassLoader classLoader) {
    TableRules.check(table);
    Map<String, String> options = new HashMap<>(table.getOptions());
    refuseAddresses(id, options);
    KafkaProperties.check(options);
    SinkOptions.refuseNeedless(options);
    options.remove(FactoryUtil.CONNECTOR.key());

    FactoryUtil.TableFactoryHelper helper =
        FactoryUtil.createTableFactoryHelper(
            new LakestreamTableFactory(),
            new FactoryUtil.DefaultDynamicTableContext(
                ObjectIdentifier.of(LakestreamTableFactory.IDENTIFIER, id.namespace(), id.name()),
                table.copy(options),
                Map.of(),
                new Configuration(),
                classLoader,
                false));
    FactoryUtil.validateFactoryOptions(
        Set.of(), Set.copyOf(TableOptions.FLINK), helper.getOptions());
    ResolvedSchema schema = table.getResolvedSchema();
    TableFormats formats = new TableFormats(helper, schema, true);
    String format = formats.valueName();
    boolean formatted =
        format != null
            && Arrays.stream(Format.values())
                .noneMatch(own -> formats.isPlain(own.name().toLowerCase(Locale.ROOT)));
    boolean upsert = schema.getPrimaryKey().isPresent();
    if (formatted) {
      upsert = TableFormats.isUpsert(schema, formats.discover().value(), true);
    } else {
      Set<String> known = new HashSet<>(StreamOptions.KEYS);
      TableOptions.FLINK.forEach(option -> known.add(option.key()));
      StreamOptions.checkKeys(options.keySet(), known, "table " + id);
    }
    helper.validateExcept(CopyPolicy.PREFIX);
    SourceOptions.check(helper.getOptions(), List.of(id), upsert);
    SinkOptions.check(helper.getOptions(), id, upsert);

    Map<String, String> stream = new HashMap<>(options);
    stream.keySet().removeIf(key -> !StreamOptions.KEYS.contains(key) && !CopyPolicy.isKey(key));
    stream.remove(TableOptions.FORMAT.key());
    if (formats.hasKey()) {
      stream.remove(TableOptions.KEY_FIELDS.key());
    } else if (formatted && stream.containsKey(TableOptions.KEY_FIELDS.key())) {
      throw INVALID.error(
          "Option 'key.fields' of table %s needs a format for the key. Set 'key.format'.", id);
    }
    options.keySet().removeAll(stream.keySet());
    if (format != null) {
      stream.put(StreamOptions.FORMAT.key(), formatted ? "raw" : format);
    }
    if (!formatted) {
      options.remove(TableOptions.FORMAT.key());
      options.remove(TableOptions.VALUE_FORMAT.key());
    }
    return new StoredOptions(stream, options, formatted);
  }

  private static void refuseAddresses(StreamId id, Map<String, String> options) {
    String connector =
        options.getOrDefault(FactoryUtil.CONNECTOR.key(), LakestreamTableFactory.IDENTIFIER);
    if (!connector.equals(LakestreamTableFactory.IDENTIFIER)) {
      throw INVALID.error(
          "Cannot create %s with 'connector' = '%s': every table of a lakestream catalog is a stream. Write CREATE TEMPORARY TABLE instead.",
          id, connector);
    }
    List<String> subjects = TableOptions.subjectKeys(options);
    for (String key : options.keySet()) {
      if (WarehouseConfig.isKey(key) || subjects.contains(key)) {
        throw INVALID.error(
            "Cannot create %s with option '%s': a table of a lakestream catalog is a new stream in the catalog's warehouse. Remove the option, or write CREATE TEMPORARY TABLE to use a stream that exists.",
            id, key);
      }
    }
  }
}
