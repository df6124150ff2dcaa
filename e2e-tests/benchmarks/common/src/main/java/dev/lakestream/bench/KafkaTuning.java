package dev.lakestream.bench;

import java.util.Map;
import java.util.Properties;

/** Kafka's clients, set for throughput. Lakestream runs on its defaults. */
public final class KafkaTuning {
  private KafkaTuning() {}

  public static Properties producer(Target topic) {
    return with(
        topic,
        Map.of(
            "acks",
            "all",
            "compression.type",
            "lz4",
            "linger.ms",
            "50",
            "batch.size",
            Integer.toString(512 << 10),
            "buffer.memory",
            Integer.toString(64 << 20),
            "send.buffer.bytes",
            Integer.toString(1 << 20)));
  }

  public static Properties consumer(Target topic) {
    return with(
        topic,
        Map.of(
            "max.poll.records",
            "10000",
            "fetch.max.wait.ms",
            "50",
            "max.partition.fetch.bytes",
            Integer.toString(4 << 20),
            "receive.buffer.bytes",
            Integer.toString(1 << 20)));
  }

  private static Properties with(Target topic, Map<String, String> tuning) {
    Properties settings = new Properties();
    settings.putAll(topic.options());
    settings.putAll(tuning);
    return settings;
  }
}
