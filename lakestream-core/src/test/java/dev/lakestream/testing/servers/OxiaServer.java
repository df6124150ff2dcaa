package dev.lakestream.testing.servers;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import dev.lakestream.testing.servers.oxia.KeyOrder;
import dev.lakestream.testing.servers.oxia.OxiaStandIn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.testcontainers.containers.GenericContainer;

/**
 * Oxia for tests, with several shards: the namespaces that {@code LAKESTREAM_TEST_OXIA} lists, else
 * an installed {@code oxia} program, else a container, else a stand-in. It prints which.
 *
 * <p>A standalone Oxia has one namespace, so each new namespace there is another server.
 */
public final class OxiaServer implements AutoCloseable {
  private static final String SHARDS = "--shards=4";
  private static OxiaServer shared;
  private static boolean announced;

  private final List<Runnable> stops = new ArrayList<>();
  private final Supplier<String> namespaces;
  private final String address;

  private OxiaServer() {
    Optional<Path> program = TestServers.findProgram("oxia", "oxia");
    if (LentOxiaNamespaces.exist()) {
      announce("the namespaces in " + LentOxiaNamespaces.VARIABLE);
      namespaces = () -> LentOxiaNamespaces.borrow(stops);
    } else if (program.isPresent()) {
      announce(program.get().toString());
      namespaces = () -> startProgram(program.get());
    } else if (TestServers.dockerExists()) {
      announce("a container");
      namespaces = () -> Container.start(stops);
    } else {
      announce("a stand-in, NOT a real server. Put oxia on the PATH to test against one.");
      OxiaStandIn standIn = new OxiaStandIn(KeyOrder.BY_DEPTH);
      stops.add(standIn::close);
      namespaces = standIn::newNamespace;
    }
    address = namespaces.get();
  }

  /** The server of this JVM, which stops with it. Do not close it. */
  public static synchronized OxiaServer shared() {
    if (shared == null) {
      shared = start();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** A private, empty server. */
  public static OxiaServer start() {
    return new OxiaServer();
  }

  /** The {@code oxia://} address of its first namespace. */
  public String address() {
    return address;
  }

  /** The {@code oxia://} address of an empty namespace, which lasts until this is closed. */
  public synchronized String newNamespace() {
    return namespaces.get();
  }

  @Override
  public synchronized void close() {
    stops.forEach(Runnable::run);
    stops.clear();
  }

  /**
   * The command of a server that listens on the first of two ports, and has metrics on the other.
   */
  public static List<String> command(Path program, Path data, List<Integer> ports, boolean syncs) {
    return List.of(
        program.toString(),
        "standalone",
        SHARDS,
        "--public-addr=" + LOOPBACK + ":" + ports.get(0),
        "--metrics-addr=" + LOOPBACK + ":" + ports.get(1),
        "--data-dir=" + data.resolve("db"),
        "--wal-dir=" + data.resolve("wal"),
        "--wal-sync-data=" + syncs,
        // As an Ursa cluster may have it. Sequence updates must work all the same.
        "--notifications-enabled=false");
  }

  private String startProgram(Path program) {
    List<Integer> ports = TestServers.freePorts(2);
    TestServers.Running running =
        TestServers.start(
            folder -> command(program, folder, ports, false),
            Map.of(),
            () -> TestServers.isListening(ports.get(0)));
    stops.add(running::close);
    return "oxia://" + LOOPBACK + ":" + ports.get(0) + "/default";
  }

  private static synchronized void announce(String source) {
    if (!announced) {
      announced = true;
      System.err.println("Oxia for the tests is " + source);
    }
  }

  /** A class of its own, so that only a machine with Docker needs Testcontainers to load. */
  private static final class Container {
    private static final int PORT = 6648;

    static String start(List<Runnable> stops) {
      GenericContainer<?> container = new GenericContainer<>("oxia/oxia:0.16.3");
      container.withExposedPorts(PORT).withCommand("oxia", "standalone", SHARDS).start();
      stops.add(container::stop);
      return "oxia://" + container.getHost() + ":" + container.getMappedPort(PORT) + "/default";
    }
  }
}
