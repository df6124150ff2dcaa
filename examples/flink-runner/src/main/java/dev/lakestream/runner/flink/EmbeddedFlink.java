package dev.lakestream.runner.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The settings of the cluster that Flink starts, in this process, for each job. */
final class EmbeddedFlink {
  private static final String LOOPBACK = "127.0.0.1";

  private EmbeddedFlink() {}

  static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    Stream.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(key -> settings.put(key, LOOPBACK));
    settings.put("rest.bind-port", "0");
    // No other process can be lost, and a long pause of this one should not look as if one were.
    settings.put("heartbeat.timeout", "1 h");
    return settings;
  }

  /** For the materialization and mirror jobs, with a reader for each processor. */
  static StreamExecutionEnvironment streamEnvironment() {
    return StreamExecutionEnvironment.createLocalEnvironment(
        Runtime.getRuntime().availableProcessors(), Configuration.fromMap(settings()));
  }
}
