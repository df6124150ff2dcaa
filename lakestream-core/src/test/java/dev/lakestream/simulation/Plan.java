package dev.lakestream.simulation;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The size of one run, and the streams that it makes. */
record Plan(Scenario scenario, int rounds, List<StreamId> names) {
  static Plan draw(long seed, Random random) {
    List<StreamId> names = List.of(StreamId.parse("first"), StreamId.parse("second"));
    Scenario scenario = Scenario.of(seed);
    int rounds =
        scenario == Scenario.NONE
            ? 4 + Math.min(random.nextInt(12), random.nextInt(12))
            : random.nextInt(6, 13);
    return new Plan(scenario, rounds, names.subList(0, random.nextInt(6) == 0 ? 2 : 1));
  }

  static StreamSpec drawSpec(Scenario scenario, Random random) {
    Map<String, String> options = new HashMap<>();
    options.put("partitions", any(random, "1", "1", "2"));
    options.put(
        "table.formats", any(random, "iceberg", "iceberg", "delta", "iceberg,delta", "none"));
    options.put("table.freshness", "1 s");
    options.put("table.snapshot-retention", any(random, "1 min", "1 min", "3 h"));
    options.put("retention.grace-period", any(random, "1 s", "1 s", "1 h"));
    options.put("table.target-file-size", any(random, "1 MB", "1 MB", "1 MB", "1 MB", "1 B"));
    if (scenario == Scenario.REAL_TABLES) {
      options.put("table.formats", any(random, "iceberg", "delta", "iceberg,delta"));
    }
    if (scenario.has("merges")) {
      options.putAll(
          Map.of("partitions", "1", "table.formats", "iceberg", "table.target-file-size", "1 MB"));
      return StreamSpec.of("n BIGINT", options);
    }
    if (scenario.has("retention")) {
      options.putAll(
          Map.of("retention", "1 s", "table.retention", "1 s", "retention.grace-period", "1 s"));
      return StreamSpec.of("n BIGINT", options);
    }
    switch (random.nextInt(8)) {
      case 0, 1, 2, 3 -> {
        options.put("retention", any(random, "1 s", "1 s", "10 h"));
        options.put("table.retention", any(random, "1 s", "1 s", "1 d"));
      }
      case 4 -> options.put(any(random, "retention", "table.retention"), "5 min");
      case 5 -> options.put("retention.bytes", "4 KB");
      default -> {}
    }
    return StreamSpec.of("n BIGINT", options);
  }

  private static String any(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
