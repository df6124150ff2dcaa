package dev.lakestream.bench.driver;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import dev.lakestream.testing.servers.TestServers;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A Kafka broker at its cheapest: one replica, no fsync, and on loopback. */
public interface Broker {
  /** Returns its address. */
  String start(String folder) throws Exception;

  /** The broker, in a worker's JVM. */
  final class Node implements Broker {
    @Override
    public String start(String folder) throws Exception {
      List<Integer> ports = TestServers.freePorts(2);
      String address = LOOPBACK + ":" + ports.get(0);
      String controller = LOOPBACK + ":" + ports.get(1);
      Properties settings = new Properties();
      settings.put("process.roles", "broker,controller");
      settings.put("node.id", "1");
      settings.put("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
      settings.put("controller.listener.names", "CONTROLLER");
      settings.put("controller.quorum.voters", "1@" + controller);
      settings.put("log.dirs", folder);
      settings.put("log.retention.ms", "-1");
      // Or it would delete an old topic's files a minute later, within some run.
      settings.put("log.segment.delete.delay.ms", "0");
      settings.put("auto.create.topics.enable", "false");
      settings.put("offsets.topic.replication.factor", "1");
      settings.put("transaction.state.log.replication.factor", "1");
      settings.put("transaction.state.log.min.isr", "1");
      settings.put("socket.send.buffer.bytes", Integer.toString(1 << 20));
      settings.put("socket.receive.buffer.bytes", Integer.toString(1 << 20));
      new Formatter()
          .setNodeId(1)
          .setClusterId(Uuid.randomUuid().toString())
          .setDirectories(List.of(folder))
          .setMetadataLogDirectory(folder)
          .setControllerListenerName("CONTROLLER")
          .setReleaseVersion(MetadataVersion.latestProduction())
          .run();
      new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
      return address;
    }
  }
}
