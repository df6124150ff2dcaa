package dev.lakestream.bookkeeper.internal;

import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.bookkeeper.client.BookKeeperAdmin;
import org.apache.bookkeeper.conf.ServerConfiguration;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A ZooKeeper with a new BookKeeper cluster's metadata. It then says so in a file, and runs on. */
public final class MetadataServer {
  private MetadataServer() {}

  /** Takes the data folder, the port, and the file. */
  public static void main(String[] arguments) throws Exception {
    File data = new File(arguments[0]);
    int port = Integer.parseInt(arguments[1]);
    ServerCnxnFactory server =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.startup(new ZooKeeperServer(data, data, 2000));
    ServerConfiguration cluster = new ServerConfiguration();
    cluster.setMetadataServiceUri("zk://127.0.0.1:" + port + "/ledgers");
    BookKeeperAdmin.initNewCluster(cluster);
    Files.writeString(Path.of(arguments[2]), "");
    server.join();
  }
}
