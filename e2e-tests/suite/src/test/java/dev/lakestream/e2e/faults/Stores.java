package dev.lakestream.e2e.faults;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import dev.lakestream.e2e.Command;
import dev.lakestream.e2e.Programs;
import dev.lakestream.testing.servers.FaultyProxy;
import dev.lakestream.testing.servers.OxiaServer;
import dev.lakestream.testing.servers.RestCatalogServer;
import dev.lakestream.testing.servers.S3Server;
import dev.lakestream.testing.servers.TestServers;
import dev.lakestream.testing.servers.oxia.KeyOrder;
import dev.lakestream.testing.servers.oxia.OxiaStandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The run's own SeaweedFS and Oxia, each behind a proxy, and a REST catalog. It never uses a server
 * that the environment names, as other tests do, since it kills them.
 */
final class Stores {
  final Service s3;
  final FaultyProxy s3Proxy;

  /** Empty if no Oxia is installed, and a stand-in serves from this process. */
  final Optional<Service> oxia;

  final FaultyProxy oxiaProxy;
  final RestCatalogServer rest;

  private final Run run;
  private final S3Server.Weed weed =
      new S3Server.Weed(Programs.require("s3").resolve("bin").resolve("weed"));
  private final List<Integer> oxiaPorts = TestServers.freePorts(2);
  private final String warehouse = weed.server().newWarehouse();

  Stores(Run run) throws Exception {
    this.run = run;
    Path objects = Files.createDirectories(run.folder.resolve("data/s3"));
    s3 = start("s3", weed.variables(), weed.command(objects));
    s3Proxy = run.own(new FaultyProxy(weed.server().endpoint().toString()));
    String oxiaAddress = "oxia://" + LOOPBACK + ":" + oxiaPorts.get(0) + "/default";
    Optional<Path> program = TestServers.findProgram("oxia", "oxia");
    if (program.isPresent()) {
      Path records = run.folder.resolve("data/oxia");
      List<String> command = OxiaServer.command(program.get(), records, oxiaPorts, true);
      oxia = Optional.of(start("oxia", Map.of(), command));
      awaitOxia();
    } else {
      oxia = Optional.empty();
      oxiaAddress = run.own(new OxiaStandIn(KeyOrder.BY_DEPTH)).newNamespace();
    }
    oxiaProxy = run.own(new FaultyProxy(oxiaAddress));
    awaitS3();
    rest =
        run.awaitValue(
            "the catalog",
            () -> Optional.of(run.own(RestCatalogServer.start(warehouse, s3Options()))));
  }

  /** The warehouse's catalog options, which lead through the proxies. */
  Map<String, String> options() {
    Map<String, String> options = new HashMap<>(s3Options());
    options.putAll(rest.options());
    options.put("warehouse", warehouse);
    options.put("metadata", oxiaProxy.address());
    options.put("s3.endpoint", s3Proxy.address());
    return options;
  }

  void awaitS3() throws InterruptedException {
    run.await("SeaweedFS to take writes", weed::isReady);
  }

  void awaitOxia() throws InterruptedException {
    run.await("Oxia to listen", () -> TestServers.isListening(oxiaPorts.get(0)));
  }

  private Map<String, String> s3Options() {
    return weed.server().options();
  }

  private Service start(String name, Map<String, String> variables, List<String> command)
      throws Exception {
    return Service.start(
        run, name, (id, logs, temp) -> new Command(temp, variables, command, logs));
  }
}
