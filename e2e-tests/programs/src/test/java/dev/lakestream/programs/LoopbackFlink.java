package dev.lakestream.programs;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** A Flink in this JVM that listens on loopback only. */
final class LoopbackFlink {
  private LoopbackFlink() {}

  static TableEnvironment batchSql() {
    return TableEnvironment.create(
        EnvironmentSettings.newInstance().inBatchMode().withConfiguration(settings()).build());
  }

  static StreamExecutionEnvironment streaming() {
    return StreamExecutionEnvironment.createLocalEnvironment(1, settings());
  }

  static Configuration settings() {
    return Configuration.fromMap(
        Map.of(
            "parallelism.default", "1",
            "rest.bind-address", "127.0.0.1",
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1"));
  }
}
