package dev.lakestream.bench.driver;

import dev.lakestream.bench.Digest;

/** Lakestream beside the Kafka stack. */
final class KafkaCases {
  private static final String KAFKA = "Kafka";

  private KafkaCases() {}

  /** Kafka's figure includes its broker. Our stores' servers stand for services, and are apart. */
  static Result cpu(Lab lab, double goal, Work.Kind kind) throws Exception {
    Cost ours = inNewJvm(lab.ours, kind);
    Result result =
        Result.of("CPU-s per million", ours.perMillion(Cost.JOB))
            .withGoal(goal)
            .with("records", ours.events().count())
            .with("ours_wall_s", ours.of(Cost.WALL));
    if (lab.settings.stores == Settings.Stores.S3) {
      result = result.with("ours_servers", ours.perMillion(Cost.SERVERS));
    }
    if (lab.settings.noKafka) {
      return result;
    }
    Cost peer = inNewJvm(lab.peer, kind);
    return result
        .toBeBelow(KAFKA, peer.perMillion(Cost.JOB) + peer.perMillion(Cost.SERVERS))
        .with("peer_wall_s", peer.of(Cost.WALL))
        .with("peer_broker", peer.perMillion(Cost.SERVERS));
  }

  /** By the clock, since a copy has only one thread. */
  static Result copy(Lab lab, boolean upserts) throws Exception {
    Cost ours = inNewJvm(lab.ours, work -> work.copy(upserts));
    Result result =
        Result.of("s", ours.of(Cost.WALL))
            .withGoal(1)
            .with("records", ours.events().count())
            .with("ours_cpu_per_million", ours.perMillion(Cost.JOB));
    if (lab.settings.noKafka) {
      return result;
    }
    Cost peer = inNewJvm(lab.peer, work -> work.copy(upserts));
    return result
        .toBeBelow(KAFKA, peer.of(Cost.WALL))
        .with("peer_cpu_per_million", peer.perMillion(Cost.JOB) + peer.perMillion(Cost.SERVERS));
  }

  /** What the JIT has learned from one kind of job makes it compile the next one worse. */
  private static Cost inNewJvm(Work work, Work.Kind kind) throws Exception {
    work.stack.engines.close();
    return kind.measure(work);
  }

  /** What is held for good. Our WAL goes a grace period after its compaction, so it is apart. */
  static Result storage(Lab lab, boolean spaced) throws Exception {
    long count = lab.settings.records(Work.MATERIALIZED_RECORDS);
    Events events = new Events(count, count, spaced, false);
    Dataset ours = lab.ours.stack.materialized(events);
    // With the WAL gone, this shows that the files which are counted hold both stream and table.
    long wal = ours.logBytes();
    ((Site) ours).deleteWal();
    events.checkDigest(Digest.WHOLE, ours.readBack());
    Result result =
        Result.of("MB", ours.tableBytes() / 1e6)
            .with("records", count)
            .with("json_mb", events.digest(Digest.WHOLE).bytes() / 1e6)
            .with("ours_raw_copies", TableContents.checkRows(ours.table(), events))
            .with("ours_wal_until_cleaned_mb", wal / 1e6);
    if (lab.settings.noKafka) {
      return result;
    }
    Dataset peer = lab.peer.stack.materialized(events);
    TableContents.checkRows(peer.table(), events);
    return result
        .toBeBelow(KAFKA, (peer.logBytes() + peer.tableBytes()) / 1e6)
        .with("peer_topic_mb", peer.logBytes() / 1e6)
        .with("peer_table_mb", peer.tableBytes() / 1e6);
  }
}
