package dev.lakestream.flink.internal.catalog;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.operate.ResultRow;
import dev.lakestream.internal.warehouse.Warehouse;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The core's procedures. Flink learns a signature only from a public class's annotations, so each
 * is repeated here, and a test holds the two together.
 */
public abstract class CatalogProcedure implements Procedure {
  private interface Body extends Function<List<@Nullable Object>, List<ResultRow>> {}

  private final Body body;

  private CatalogProcedure(Body body) {
    this.body = body;
  }

  static Procedure of(dev.lakestream.internal.operate.Procedure procedure, Warehouse warehouse) {
    Body body = arguments -> procedure.call(warehouse, arguments);
    return switch (procedure.name()) {
      case "trim_stream" -> new TrimStream(body);
      case "reset_cursor" -> new ResetCursor(body);
      case "delete_cursor" -> new DeleteCursor(body);
      case "abort_staging" -> new AbortStaging(body);
      case "rebuild_table" -> new RebuildTable(body);
      case "replay_dead_letters" -> new ReplayDeadLetters(body);
      case "verify" -> new Verify(body);
      case "repair_metadata" -> new RepairMetadata(body);
      case "discard_damaged" -> new DiscardDamaged(body);
      default -> throw new IllegalArgumentException("No signature for " + procedure.name());
    };
  }

  final Row[] run(@Nullable Object... arguments) {
    return body.apply(Arrays.asList(arguments)).stream()
        .map(row -> Row.of(IntStream.range(0, row.size()).mapToObj(row::get).toArray()))
        .toArray(Row[]::new);
  }

  /**
   * A time is passed as text, because CALL drops its implicit casts: a TIMESTAMP given for a
   * TIMESTAMP_LTZ would be taken as UTC, whatever the session's zone.
   */
  private static @Nullable Instant toInstant(ProcedureContext context, @Nullable String text) {
    if (text == null) {
      return null;
    }
    TableConfig session = TableConfig.getDefault();
    session.addConfiguration(
        Configuration.fromMap(context.getExecutionEnvironment().getConfiguration().toMap()));
    try {
      return DateTimeFormatter.ISO_DATE_TIME
          .withZone(session.getLocalTimeZone())
          .parse(text.replace(' ', 'T'), Instant::from);
    } catch (DateTimeParseException e) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot read the time '%s'. Write it as '2026-01-31 23:00:00', which is in the session's time zone, or add Z or an offset such as +01:00.",
          text);
    }
  }

  /** {@code trim_stream}. */
  public static final class TrimStream extends CatalogProcedure {
    private TrimStream(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "to_position", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "to_time", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "to_offset", type = @DataTypeHint("BIGINT"), isOptional = true),
          @ArgumentHint(name = "partition_id", type = @DataTypeHint("INT"), isOptional = true)
        },
        output =
            @DataTypeHint(
                "ROW<partition_id INT, previous_offset BIGINT, first_offset BIGINT, trimmed_cursors STRING>"))
    public Row[] call(
        ProcedureContext context,
        String stream,
        @Nullable String position,
        @Nullable String time,
        @Nullable Long offset,
        @Nullable Integer partition) {
      return run(stream, position, toInstant(context, time), offset, partition);
    }
  }

  /** {@code reset_cursor}. */
  public static final class ResetCursor extends CatalogProcedure {
    private ResetCursor(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "cursor_name", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "to_position", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "to_time", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "to_offset", type = @DataTypeHint("BIGINT"), isOptional = true),
          @ArgumentHint(name = "partition_id", type = @DataTypeHint("INT"), isOptional = true)
        },
        output = @DataTypeHint("ROW<partition_id INT, previous_offset BIGINT, next_offset BIGINT>"))
    public Row[] call(
        ProcedureContext context,
        String stream,
        String cursor,
        @Nullable String position,
        @Nullable String time,
        @Nullable Long offset,
        @Nullable Integer partition) {
      return run(stream, cursor, position, toInstant(context, time), offset, partition);
    }
  }

  /** {@code delete_cursor}. */
  public static final class DeleteCursor extends CatalogProcedure {
    private DeleteCursor(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "cursor_name", type = @DataTypeHint("STRING"))
        },
        output = @DataTypeHint("ROW<partition_id INT, previous_offset BIGINT>"))
    public Row[] call(ProcedureContext context, String stream, String cursor) {
      return run(stream, cursor);
    }
  }

  /** {@code abort_staging}. */
  public static final class AbortStaging extends CatalogProcedure {
    private AbortStaging(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "older_than", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "transaction_id", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "force", type = @DataTypeHint("BOOLEAN"), isOptional = true)
        },
        output =
            @DataTypeHint(
                "ROW<transaction_id STRING, previous_state STRING, is_aborted BOOLEAN, reason STRING>"))
    public Row[] call(
        ProcedureContext context,
        String stream,
        @Nullable String olderThan,
        @Nullable String transaction,
        @Nullable Boolean force) {
      return run(stream, olderThan, transaction, force);
    }
  }

  /** {@code rebuild_table}. */
  public static final class RebuildTable extends CatalogProcedure {
    private RebuildTable(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
        output =
            @DataTypeHint("ROW<table_format STRING, table_name STRING, journal_position BIGINT>"))
    public Row[] call(ProcedureContext context, String stream) {
      return run(stream);
    }
  }

  /** {@code replay_dead_letters}. */
  public static final class ReplayDeadLetters extends CatalogProcedure {
    private ReplayDeadLetters(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
        output = @DataTypeHint("ROW<replayed BIGINT, replayed_before BIGINT, remaining BIGINT>"))
    public Row[] call(ProcedureContext context, String stream) {
      return run(stream);
    }
  }

  /** {@code verify}. */
  public static final class Verify extends CatalogProcedure {
    private Verify(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING"), isOptional = true),
          @ArgumentHint(name = "quick", type = @DataTypeHint("BOOLEAN"), isOptional = true)
        },
        output =
            @DataTypeHint(
                "ROW<severity STRING, kind STRING, stream_name STRING, partition_id INT, start_offset BIGINT, end_offset BIGINT, location STRING, problem STRING, advice STRING, repair_call STRING>"))
    public Row[] call(ProcedureContext context, @Nullable String stream, @Nullable Boolean quick) {
      return run(stream, quick);
    }
  }

  /** {@code repair_metadata}. */
  public static final class RepairMetadata extends CatalogProcedure {
    private RepairMetadata(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
        output = @DataTypeHint("ROW<partition_id INT, action STRING>"))
    public Row[] call(ProcedureContext context, String stream) {
      return run(stream);
    }
  }

  /** {@code discard_damaged}. */
  public static final class DiscardDamaged extends CatalogProcedure {
    private DiscardDamaged(Body body) {
      super(body);
    }

    @ProcedureHint(
        arguments = {
          @ArgumentHint(name = "stream_name", type = @DataTypeHint("STRING")),
          @ArgumentHint(name = "partition_id", type = @DataTypeHint("INT")),
          @ArgumentHint(name = "start_offset", type = @DataTypeHint("BIGINT")),
          @ArgumentHint(name = "end_offset", type = @DataTypeHint("BIGINT")),
          @ArgumentHint(name = "trim_partition", type = @DataTypeHint("BOOLEAN"))
        },
        output = @DataTypeHint("ROW<partition_id INT, action STRING>"))
    public Row[] call(
        ProcedureContext context,
        String stream,
        Integer partition,
        Long start,
        Long end,
        Boolean trim) {
      return run(stream, partition, start, end, trim);
    }
  }
}
