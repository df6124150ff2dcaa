package dev.lakestream.flink.internal.table.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.source.OffsetRule;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.table.KafkaProperties;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.catalog.PlannedStreams;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.read.TrimPolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** The options of a table's reads, spelled as the Kafka connector spells them. */
public final class SourceOptions {
  /** A place in each partition. Flink matches an option's text against {@link #toString()}. */
  enum StartupMode {
    EARLIEST_OFFSET,
    LATEST_OFFSET,
    GROUP_OFFSETS,
    TIMESTAMP,
    SPECIFIC_OFFSETS;

    @Override
    public String toString() {
      return spelling(this);
    }
  }

  enum BoundedMode {
    UNBOUNDED,
    LATEST_OFFSET,
    GROUP_OFFSETS,
    TIMESTAMP,
    SPECIFIC_OFFSETS;

    @Override
    public String toString() {
      return spelling(this);
    }
  }

  private static final ConfigOption<StartupMode> STARTUP_MODE =
      ConfigOptions.key("scan.startup.mode")
          .enumType(StartupMode.class)
          .defaultValue(StartupMode.EARLIEST_OFFSET)
          .withDescription(
              "Where a read starts, unless it is restored from a checkpoint: `earliest-offset`, `latest-offset`, `group-offsets`, `timestamp` or `specific-offsets`. With `properties.group.id`, the default is `group-offsets`.");
  private static final ConfigOption<Long> STARTUP_TIMESTAMP =
      ConfigOptions.key("scan.startup.timestamp-millis")
          .longType()
          .noDefaultValue()
          .withDescription(
              "For the startup mode `timestamp`: starts at the first record with this timestamp or a later one, or else at the end.");
  private static final ConfigOption<String> STARTUP_OFFSETS =
      ConfigOptions.key("scan.startup.specific-offsets")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "For the startup mode `specific-offsets`, as in `partition:0,offset:42;partition:1,offset:300`. Other partitions start at their earliest offset.");
  private static final ConfigOption<BoundedMode> BOUNDED_MODE =
      ConfigOptions.key("scan.bounded.mode")
          .enumType(BoundedMode.class)
          .defaultValue(BoundedMode.UNBOUNDED)
          .withDescription(
              "Where a read ends: `unbounded`, `latest-offset`, `group-offsets`, `timestamp` or `specific-offsets`. In batch mode, `unbounded` means `latest-offset`.");
  private static final ConfigOption<Long> BOUNDED_TIMESTAMP =
      ConfigOptions.key("scan.bounded.timestamp-millis")
          .longType()
          .noDefaultValue()
          .withDescription(
              "For the bounded mode `timestamp`: stops before the first record with this timestamp or a later one.");
  private static final ConfigOption<String> BOUNDED_OFFSETS =
      ConfigOptions.key("scan.bounded.specific-offsets")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "For the bounded mode `specific-offsets`: stops before these offsets. Other partitions are not read.");
  private static final ConfigOption<Duration> DISCOVERY_INTERVAL =
      ConfigOptions.key("scan.topic-partition-discovery.interval")
          .durationType()
          .defaultValue(SourceSettings.DEFAULT_DISCOVERY_INTERVAL)
          .withDescription(
              "How often an unbounded read looks for new streams and partitions, which it reads from their earliest offsets. 0 turns it off.");
  private static final ConfigOption<Boolean> SKIP_TRIMMED =
      ConfigOptions.key("scan.skip-trimmed-offsets")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Goes on past offsets that were trimmed before they were read, instead of failing.");
  private static final ConfigOption<String> CURSOR =
      ConfigOptions.key("cursor")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "Stands for Kafka's group id: each completed checkpoint moves it, and `group-offsets` reads it.");

  static final ConfigOption<Integer> PARALLELISM =
      ConfigOptions.key(FactoryUtil.SOURCE_PARALLELISM.key())
          .intType()
          .noDefaultValue()
          .withDescription("The number of readers. The default is the job's parallelism.");

  /** In the order that the manual lists them. */
  public static final List<ConfigOption<?>> ALL =
      List.of(
          STARTUP_MODE,
          STARTUP_TIMESTAMP,
          STARTUP_OFFSETS,
          BOUNDED_MODE,
          BOUNDED_TIMESTAMP,
          BOUNDED_OFFSETS,
          DISCOVERY_INTERVAL,
          SKIP_TRIMMED,
          CURSOR,
          PARALLELISM,
          // The planner applies these to the watermarks that it pushes down.
          FactoryUtil.WATERMARK_EMIT_STRATEGY,
          FactoryUtil.WATERMARK_ALIGNMENT_GROUP,
          FactoryUtil.WATERMARK_ALIGNMENT_MAX_DRIFT,
          FactoryUtil.WATERMARK_ALIGNMENT_UPDATE_INTERVAL,
          FactoryUtil.SOURCE_IDLE_TIMEOUT);

  private static final Pattern PARTITION_OFFSET =
      Pattern.compile("\\s*partition:\\s*([0-9]{1,9})\\s*,\\s*offset:\\s*([0-9]{1,18})\\s*");

  private SourceOptions() {}

  /**
   * Fails if the options do not fit together.
   *
   * @param named the table's streams; empty if it has a pattern
   */
  public static void check(ReadableConfig options, List<StreamId> named, boolean upsert) {
    if (options.getOptional(CURSOR).isPresent() && hasGroup(options)) {
      throw INVALID.error(
          "Options '%s' and '%s' mean the same. Set only one.",
          CURSOR.key(), KafkaProperties.GROUP_ID.key());
    }
    if (upsert && startupMode(options, true) != StartupMode.EARLIEST_OFFSET) {
      throw INVALID.error(
          "Cannot use '%s' = '%s' in a table with a PRIMARY KEY: a key's row may be anywhere in the stream, so it is read from the earliest offset. Remove the option, or read the records through a table without the PRIMARY KEY.",
          STARTUP_MODE.key(), options.get(STARTUP_MODE));
    }
    start(options, named, upsert);
    stop(options, named, false);
    // A mode that is set may come from a hint, which cannot take the table's other options away.
    needsMode(options, STARTUP_TIMESTAMP, STARTUP_MODE, StartupMode.TIMESTAMP);
    needsMode(options, STARTUP_OFFSETS, STARTUP_MODE, StartupMode.SPECIFIC_OFFSETS);
    needsMode(options, BOUNDED_TIMESTAMP, BOUNDED_MODE, BoundedMode.TIMESTAMP);
    needsMode(options, BOUNDED_OFFSETS, BOUNDED_MODE, BoundedMode.SPECIFIC_OFFSETS);
  }

  static SourceSettings settings(TableBinding table) {
    ReadableConfig options = table.options();
    List<StreamId> named =
        table.selection() instanceof StreamSelection.Named list ? list.ids() : List.of();
    check(options, named, table.upsert());
    return new SourceSettings(table.warehouse(), table.selection())
        .withPlanned(PlannedStreams.of(table.streams()))
        .withStart(start(options, named, table.upsert()))
        .withStop(stop(options, named, table.batch()))
        .withCursor(options.get(cursorOption(options)))
        .withTrimPolicy(
            options.get(SKIP_TRIMMED)
                ? TrimPolicy.SKIP
                : TrimPolicy.fail(
                    "To go on without those records, set '" + SKIP_TRIMMED.key() + "' = 'true'."))
        .withDiscoveryInterval(options.get(DISCOVERY_INTERVAL));
  }

  private static ConfigOption<String> cursorOption(ReadableConfig options) {
    return hasGroup(options) ? KafkaProperties.GROUP_ID : CURSOR;
  }

  /** A table that spells its cursor as Kafka does gets Kafka's defaults with it. */
  private static boolean hasGroup(ReadableConfig options) {
    return options.getOptional(KafkaProperties.GROUP_ID).isPresent();
  }

  private static OffsetRule.Reset reset(ReadableConfig options) {
    return options
        .getOptional(KafkaProperties.OFFSET_RESET)
        .map(
            reset ->
                switch (reset) {
                  case EARLIEST -> OffsetRule.Reset.EARLIEST;
                  case LATEST -> OffsetRule.Reset.LATEST;
                  case NONE -> OffsetRule.Reset.FAIL;
                })
        .orElse(defaultReset(options));
  }

  private static OffsetRule.Reset defaultReset(ReadableConfig options) {
    return hasGroup(options) ? OffsetRule.Reset.FAIL : OffsetRule.Reset.EARLIEST;
  }

  private static StartupMode startupMode(ReadableConfig options, boolean upsert) {
    boolean asKafka = !upsert && hasGroup(options);
    return options
        .getOptional(STARTUP_MODE)
        .orElse(asKafka ? StartupMode.GROUP_OFFSETS : STARTUP_MODE.defaultValue());
  }

  private static OffsetRule start(ReadableConfig options, List<StreamId> named, boolean upsert) {
    return switch (startupMode(options, upsert)) {
      case EARLIEST_OFFSET -> new OffsetRule.Earliest();
      case LATEST_OFFSET -> new OffsetRule.Latest();
      case GROUP_OFFSETS ->
          new OffsetRule.AtCursor(
              required(options, cursorOption(options), STARTUP_MODE), reset(options));
      case TIMESTAMP ->
          new OffsetRule.AtTimestamp(required(options, STARTUP_TIMESTAMP, STARTUP_MODE));
      case SPECIFIC_OFFSETS ->
          specific(named, STARTUP_OFFSETS, required(options, STARTUP_OFFSETS, STARTUP_MODE));
    };
  }

  private static @Nullable OffsetRule stop(
      ReadableConfig options, List<StreamId> named, boolean batch) {
    return switch (options.get(BOUNDED_MODE)) {
      case UNBOUNDED -> batch ? new OffsetRule.Latest() : null;
      case LATEST_OFFSET -> new OffsetRule.Latest();
      case GROUP_OFFSETS ->
          new OffsetRule.AtCursor(
              required(options, cursorOption(options), BOUNDED_MODE), defaultReset(options));
      case TIMESTAMP ->
          new OffsetRule.AtTimestamp(required(options, BOUNDED_TIMESTAMP, BOUNDED_MODE));
      case SPECIFIC_OFFSETS ->
          specific(named, BOUNDED_OFFSETS, required(options, BOUNDED_OFFSETS, BOUNDED_MODE));
    };
  }

  private static OffsetRule specific(List<StreamId> named, ConfigOption<?> option, String text) {
    if (named.size() != 1) {
      throw INVALID.error(
          "Option '%s' names partitions of one stream, but the table may read several. Name one stream, or choose another mode.",
          option.key());
    }
    Map<Integer, Long> offsets = new HashMap<>();
    for (String entry : text.replaceFirst(";\\s*$", "").split(";", -1)) {
      Matcher pair = PARTITION_OFFSET.matcher(entry);
      if (!pair.matches()
          || offsets.put(Integer.valueOf(pair.group(1)), Long.valueOf(pair.group(2))) != null) {
        throw INVALID.error(
            "Cannot set option '%s' to '%s'. Name each partition once, as in 'partition:0,offset:42;partition:1,offset:300'.",
            option.key(), text);
      }
    }
    return new OffsetRule.Specific(Map.of(named.get(0), offsets));
  }

  private static <T> T required(
      ReadableConfig options, ConfigOption<T> option, ConfigOption<?> mode) {
    return options
        .getOptional(option)
        .orElseThrow(
            () ->
                INVALID.error(
                    "'%s' = '%s' needs option '%s'. Set it, or choose another mode.",
                    mode.key(), options.get(mode), option.key()));
  }

  private static <M> void needsMode(
      ReadableConfig options, ConfigOption<?> option, ConfigOption<M> mode, M wanted) {
    if (options.getOptional(option).isPresent() && options.getOptional(mode).isEmpty()) {
      throw INVALID.error(
          "Option '%s' has no effect alone. Also set '%s' = '%s'.",
          option.key(), mode.key(), wanted);
    }
  }

  private static String spelling(Enum<?> mode) {
    return mode.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
