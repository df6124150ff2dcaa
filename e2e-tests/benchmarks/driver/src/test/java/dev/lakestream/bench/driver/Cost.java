package dev.lakestream.bench.driver;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * What one pass over some events took.
 *
 * @param amounts seconds of {@link #WALL}, {@link #JOB} and {@link #SERVERS}, and any requests
 */
record Cost(Events events, Map<String, Double> amounts) {
  static final String WALL = "wall";
  static final String JOB = "job";
  static final String SERVERS = "servers";

  /** The median of each amount by itself. */
  static Cost median(List<Cost> runs) {
    Cost first = runs.get(0);
    return new Cost(
        first.events,
        first.amounts.keySet().stream()
            .collect(
                toMap(
                    name -> name, name -> median(runs.stream().mapToDouble(run -> run.of(name))))));
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
  }

  double of(String name) {
    return amounts.get(name);
  }

  double perMillion(String name) {
    return of(name) * 1e6 / events.count();
  }

  double recordsPerSecond() {
    return events.count() / of(WALL);
  }
}
