package dev.lakestream.bench.driver;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.lakestream.bench.driver.Work.Engine;
import dev.lakestream.bench.driver.Work.From;
import java.util.LinkedHashMap;
import java.util.List;

/** One row of the report. */
record Case(String group, String name, Body body) {
  interface Body {
    Result run(Lab lab) throws Exception;
  }

  /** In the order in which they run, which lets each use the data that the one before it left. */
  static final List<Case> ALL =
      List.of(
          new Case("kafka", "write", lab -> KafkaCases.cpu(lab, 2, Work::write)),
          new Case("kafka", "read", lab -> KafkaCases.cpu(lab, 1.5, work -> work.read(From.LOG))),
          new Case(
              "kafka",
              "replay",
              lab -> KafkaCases.cpu(lab, 0.33, work -> work.read(From.COMPACTED))),
          new Case(
              "kafka",
              "flink-sql-wal",
              lab -> KafkaCases.cpu(lab, 2, work -> work.query(Engine.FLINK, From.LOG))),
          new Case(
              "kafka",
              "flink-sql-compacted",
              lab -> KafkaCases.cpu(lab, 10, work -> work.query(Engine.FLINK, From.COMPACTED))),
          new Case(
              "kafka",
              "spark-wal",
              lab -> KafkaCases.cpu(lab, 4, work -> work.query(Engine.SPARK, From.LOG))),
          new Case(
              "kafka",
              "spark-compacted",
              lab -> KafkaCases.cpu(lab, 20, work -> work.query(Engine.SPARK, From.COMPACTED))),
          new Case("kafka", "materialize", lab -> KafkaCases.cpu(lab, 2, Work::materialize)),
          new Case("kafka", "storage", lab -> KafkaCases.storage(lab, false).withGoal(3.2)),
          new Case("copies", "copy-append", lab -> KafkaCases.copy(lab, false)),
          new Case("copies", "copy-upsert", lab -> KafkaCases.copy(lab, true)),
          new Case("spelling", "storage-spaced", lab -> KafkaCases.storage(lab, true)),
          new Case("slow", "slow-write", lab -> SlowStoreCases.throughput(lab, Work::write)),
          new Case(
              "slow",
              "slow-read",
              lab -> SlowStoreCases.throughput(lab, work -> work.read(From.LOG))),
          new Case(
              "slow", "slow-materialize", lab -> SlowStoreCases.throughput(lab, Work::materialize)),
          new Case("slow", "latency", SlowStoreCases::latency),
          new Case("ledgers", "ledger-ack", LedgerCases::acknowledgement),
          new Case("ledgers", "ledger-latency", LedgerCases::endToEnd),
          new Case("ledgers", "ledger-kill", LedgerCases::killedBookie),
          new Case("bill", "bill-write", lab -> BillCases.perGibibyte(lab, Work::write)),
          new Case(
              "bill", "bill-read", lab -> BillCases.perGibibyte(lab, work -> work.read(From.LOG))),
          new Case(
              "bill", "bill-materialize", lab -> BillCases.perGibibyte(lab, Work::materialize)),
          new Case("bill", "idle-sink", BillCases::idleSink),
          new Case("bill", "idle-source", BillCases::idleSource),
          new Case("bill", "idle-job", BillCases::idleJob),
          new Case("growth", "growth-records", GrowthCases::records),
          new Case("growth", "growth-partitions", GrowthCases::partitions),
          new Case("growth", "planning", GrowthCases::planning),
          new Case("growth", "oxia-shard", OxiaShardCase::run));

  boolean answersTo(String asked) {
    return asked.equals(name) || asked.equals(group) || asked.equals("all");
  }

  static String describe(List<Case> cases) {
    return cases.stream()
        .collect(groupingBy(Case::group, LinkedHashMap::new, mapping(Case::name, joining(" "))))
        .entrySet()
        .stream()
        .map(group -> "  " + group.getKey() + ": " + group.getValue())
        .collect(joining("%n", "", "%n  all: every case"));
  }
}
