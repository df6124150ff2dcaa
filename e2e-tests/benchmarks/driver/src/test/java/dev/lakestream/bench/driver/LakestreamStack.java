package dev.lakestream.bench.driver;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Lakestream. Each stream has a warehouse of its own, so that no case pays for another's data. */
final class LakestreamStack extends Stack {
  private final Settings.Stores stores;
  private final Network network;

  /** With a null network, the engines reach the stores directly. */
  LakestreamStack(Engines engines, Settings.Stores stores, Network network) {
    super(engines);
    this.stores = stores;
    this.network = network;
  }

  @Override
  Site create(int partitions) throws Exception {
    return new Site(engines, stores, network, partitions);
  }

  @Override
  boolean compacts() {
    return true;
  }

  @Override
  Map<String, Double> counters() {
    Map<String, Double> counters = new HashMap<>(network == null ? Map.of() : network.requests());
    counters.put(Cost.SERVERS, stores == Settings.Stores.S3 ? serversCpuSeconds() : 0);
    return counters;
  }

  /** This JVM only waits during a run, but for the proxies and any stand-in for Oxia. */
  private static double serversCpuSeconds() {
    ProcessHandle self = ProcessHandle.current();
    return Stream.concat(
            Stream.of(self),
            self.children().filter(child -> !child.info().command().equals(self.info().command())))
        .mapToDouble(WorkerProcess::cpuSeconds)
        .sum();
  }
}
