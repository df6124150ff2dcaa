package dev.lakestream.testing.servers;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * A real ZooKeeper and real bookies, each a process on loopback, from the jars that the module's
 * build has listed. The bookies sync their journals.
 */
public final class BookKeeperCluster implements AutoCloseable {
  public static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private static final Path MODULE =
      Path.of(System.getProperty("project.root"), "lakestream-core", "bookkeeper", "target");

  private final List<String> jvmOptions;
  private final Map<String, String> settings;
  private final Path folder;
  private final List<Integer> ports;
  private final TestServers.Running zooKeeper;
  private final Map<Integer, TestServers.Running> bookies = new ConcurrentHashMap<>();

  /** {@code settings} are added to each bookie's configuration. */
  public BookKeeperCluster(
      Path folder, int size, List<String> jvmOptions, Map<String, String> settings) {
    this.folder = folder;
    this.jvmOptions = jvmOptions;
    this.settings = settings;
    this.ports = TestServers.freePorts(size + 1);
    Path ready = folder.resolve("ready");
    zooKeeper =
        TestServers.start(
            data ->
                java(
                    "dev.lakestream.bookkeeper.internal.MetadataServer",
                    data.toString(),
                    ports.get(size).toString(),
                    ready.toString()),
            Map.of(),
            () -> Files.exists(ready));
    startAll();
  }

  public String uri() {
    return "zk://" + LOOPBACK + ":" + ports.get(size()) + "/ledgers";
  }

  public int size() {
    return ports.size() - 1;
  }

  public int port(int bookie) {
    return ports.get(bookie);
  }

  /** Starts the bookies that are not running, with the data that they had. */
  public void startAll() {
    IntStream.range(0, size())
        .filter(bookie -> !bookies.containsKey(bookie))
        .mapToObj(
            bookie ->
                CompletableFuture.runAsync(() -> start(bookie), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  /** The bookie whose journal has changed last. */
  public int lastWrittenTo() {
    Map<Integer, Long> changed = new HashMap<>();
    for (int bookie : bookies.keySet()) {
      for (File file :
          folder.resolve("bookie-" + bookie + "/journal/current").toFile().listFiles()) {
        changed.merge(bookie, file.lastModified(), Math::max);
      }
    }
    return Collections.max(changed.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  /** As kill -9 does. */
  public void kill(int bookie) {
    bookies.remove(bookie).close();
  }

  private void start(int bookie) {
    Path data = folder.resolve("bookie-" + bookie);
    Properties all = new Properties();
    try {
      all.put("metadataServiceUri", uri());
      all.put("bookiePort", ports.get(bookie).toString());
      all.put("advertisedAddress", LOOPBACK);
      all.put("allowLoopback", "true");
      // Without this a bookie listens on every interface.
      all.put(
          "listeningInterface",
          NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress()).getName());
      all.put("journalDirectories", data.resolve("journal").toString());
      all.put("ledgerDirectories", data.resolve("ledgers").toString());
      all.put("diskUsageThreshold", "0.999");
      all.put("diskUsageWarnThreshold", "0.998");
      // A restart waits for the killed process's session to end.
      all.put("zkTimeout", "6000");
      all.put("autoRecoveryDaemonEnabled", "false");
      all.putAll(settings);
      Path file = Files.createDirectories(data).resolve("bookie.conf");
      try (Writer out = Files.newBufferedWriter(file)) {
        all.store(out, null);
      }
      Path log = Files.writeString(data.resolve("bookie.log"), "");
      List<String> command =
          java(
              "-Dorg.slf4j.simpleLogger.logFile=" + log,
              "-Dorg.slf4j.simpleLogger.log.org.apache.bookkeeper.common.component=info",
              "org.apache.bookkeeper.server.Main",
              "--conf",
              file.toString());
      bookies.put(bookie, TestServers.start(unused -> command, Map.of(), () -> hasStarted(log)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A bookie listens some time before it has registered. */
  private static boolean hasStarted(Path log) throws IOException {
    String text = Files.readString(log);
    if (!text.contains("Started component")) {
      throw new IOException(text);
    }
    return true;
  }

  private List<String> java(String... main) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(
        List.of(
            "-Xmx512m",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
    command.add("--add-opens=java.base/java.io=ALL-UNNAMED");
    command.add("--add-opens=java.base/java.util.zip=ALL-UNNAMED");
    try {
      command.add("-cp");
      command.add(
          MODULE.resolve("test-classes")
              + File.pathSeparator
              + Files.readString(MODULE.resolve("server-classpath.txt")).strip());
    } catch (IOException e) {
      throw TestServers.unavailable(
          "BookKeeper", "Build the module lakestream-core/bookkeeper first.");
    }
    command.addAll(List.of(main));
    return command;
  }

  @Override
  public void close() {
    bookies.values().forEach(TestServers.Running::close);
    zooKeeper.close();
  }
}
