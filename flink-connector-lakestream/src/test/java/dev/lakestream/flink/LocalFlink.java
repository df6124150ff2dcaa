package dev.lakestream.flink;

import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Flink environments for tests. Each job gets a MiniCluster that listens only on loopback. */
public final class LocalFlink {
  private static final String LOOPBACK = "127.0.0.1";

  private LocalFlink() {}

  /** Streaming mode with a parallelism of 2, no checkpoints and no restarts. */
  public static Configuration streaming() {
    return new Configuration()
        .set(RestOptions.ADDRESS, LOOPBACK)
        .set(RestOptions.BIND_ADDRESS, LOOPBACK)
        .set(RestOptions.BIND_PORT, "0")
        .set(JobManagerOptions.ADDRESS, LOOPBACK)
        .set(JobManagerOptions.BIND_HOST, LOOPBACK)
        .set(TaskManagerOptions.HOST, LOOPBACK)
        .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
        .set(TaskManagerOptions.NUM_TASK_SLOTS, 4)
        .set(CoreOptions.DEFAULT_PARALLELISM, 2)
        .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
  }

  public static Configuration batch() {
    return streaming().set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
  }

  /** Lets a job restart, at once, that many times. */
  public static Configuration withRestarts(Configuration config, int attempts) {
    return config
        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, attempts)
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO);
  }

  public static StreamExecutionEnvironment environment(Configuration config) {
    return StreamExecutionEnvironment.getExecutionEnvironment(config);
  }

  /** A SQL session in UTC, with no catalog but Flink's own. */
  public static TableEnvironment tables(Configuration config) {
    TableEnvironment tables = TableEnvironment.create(config);
    tables.getConfig().setLocalTimeZone(ZoneOffset.UTC);
    return tables;
  }

  /** The same, with the warehouse as its current catalog, {@code lake}. */
  public static TableEnvironment lake(Configuration config, Path warehouse) {
    TableEnvironment tables = tables(config);
    run(
        tables,
        "CREATE CATALOG lake WITH ('type'='lakestream', 'warehouse'='" + warehouse + "')",
        "USE CATALOG lake");
    return tables;
  }

  /** Runs statements one after another, each to its end. */
  public static void run(TableEnvironment tables, String... statements) {
    try {
      for (String statement : statements) {
        tables.executeSql(statement).await();
      }
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** All the rows of a statement that ends. */
  public static List<Row> rows(TableEnvironment tables, String statement) {
    try (CloseableIterator<Row> result = tables.executeSql(statement).collect()) {
      List<Row> rows = new ArrayList<>();
      result.forEachRemaining(rows::add);
      return rows;
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** The same as text, such as {@code +I[1, a]}. */
  public static List<String> lines(TableEnvironment tables, String statement) {
    return rows(tables, statement).stream().map(Row::toString).toList();
  }
}
