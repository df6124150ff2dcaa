package dev.lakestream.bench.driver;

import dev.lakestream.bench.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Kafka, with its broker in a JVM of its own. */
final class KafkaStack extends Stack {
  private WorkerProcess broker;
  private Path folder;
  private String address;

  KafkaStack(Engines engines) {
    super(engines);
  }

  @Override
  Dataset create(int partitions) throws Exception {
    if (broker == null) {
      folder = Files.createTempDirectory("kafka");
      broker =
          new WorkerProcess(
              "broker",
              List.of("-Xms1g", "-Xmx1g", "-XX:+UseG1GC"),
              System.getProperty("java.class.path"),
              Broker.Node.class.getName());
      address = broker.as(Broker.class).start(folder.toString());
    }
    return new Topic(
        engines,
        new Target("orders-" + UUID.randomUUID(), Map.of("bootstrap.servers", address)),
        partitions,
        folder);
  }

  @Override
  boolean compacts() {
    return false;
  }

  @Override
  Map<String, Double> counters() {
    return Map.of(Cost.SERVERS, broker.cpuSeconds());
  }

  @Override
  public void close() throws Exception {
    try {
      super.close();
    } finally {
      if (broker != null) {
        broker.close();
      }
    }
  }
}
