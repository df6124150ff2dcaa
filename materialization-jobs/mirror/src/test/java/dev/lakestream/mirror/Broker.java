package dev.lakestream.mirror;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import dev.lakestream.testing.servers.TestServers;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A real Kafka node in this process, on loopback, that can be stopped and started again. */
final class Broker implements AutoCloseable {
  /** Of the user "mirror". It has what JAAS needs escaped. */
  static final String PASSWORD = "s3cr\"et-of-the-test";

  final String address;
  final String saslAddress;
  private final Path folder = Files.createTempDirectory("kafka");
  private final Properties settings = new Properties();
  private KafkaRaftServer server;

  Broker() throws Exception {
    List<String> addresses =
        TestServers.freePorts(3).stream().map(port -> LOOPBACK + ":" + port).toList();
    address = addresses.get(0);
    saslAddress = addresses.get(1);
    settings.load(new StringReader(settingsText(addresses.get(2))));
    settings.put("log.dirs", folder.toString());
    settings.put(
        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required user_mirror='"
            + PASSWORD
            + "';");
    new Formatter()
        .setClusterId(Uuid.randomUuid().toString())
        .setNodeId(1)
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.latestProduction())
        .setScramArguments(List.of("SCRAM-SHA-256=[name=mirror,password=" + PASSWORD + "]"))
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .run();
    start();
  }

  private String settingsText(String controller) {
    return """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://%1$s,SASL_PLAINTEXT://%2$s,CONTROLLER://%3$s
      controller.listener.names=CONTROLLER
      listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
      controller.quorum.voters=1@%3$s
      sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256
      listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config=\
      org.apache.kafka.common.security.scram.ScramLoginModule required;
      log.retention.ms=-1
      log.cleaner.backoff.ms=200
      log.cleaner.dedupe.buffer.size=2097152
      log.index.size.max.bytes=65536
      offsets.topic.num.partitions=1
      offsets.topic.replication.factor=1
      transaction.state.log.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      """
        .formatted(address, saslAddress, controller);
  }

  void start() {
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    server.startup();
  }

  void stop() {
    server.shutdown();
    server.awaitShutdown();
  }

  @Override
  public void close() throws IOException {
    stop();
    FileUtils.deleteDirectory(folder.toFile());
  }
}
