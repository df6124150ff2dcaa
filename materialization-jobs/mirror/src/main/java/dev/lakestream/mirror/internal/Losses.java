package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.mirror.internal.Progress.Count;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What cannot be copied. Each method fails the job, or warns if the user has allowed a skip. */
final class Losses {
  private static final Logger LOG = LoggerFactory.getLogger(Losses.class);
  private static final int MOST_RECORDS_LOGGED = 100;

  private final MirrorSettings settings;
  private final Progress progress;
  private long invalidRecords;

  Losses(MirrorSettings settings, Progress progress) {
    this.settings = settings;
    this.progress = progress;
  }

  void deleted(TopicPartition partition, long from, long until) {
    String what = "offsets %s to %s of %s".formatted(from, until - 1, name(partition));
    if (!settings.skipDeleted()) {
      throw DATA_LOSS.error(
          "Cannot mirror %s: Kafka deleted them before they were copied. Add --skip-deleted to go on without them, and keep the topic's retention longer than the mirror's lag.",
          what);
    }
    LOG.warn("Skipped {}: Kafka deleted them before they were copied.", what);
  }

  /** For a partition whose topic is gone. */
  void vanished(TopicPartition partition) {
    long lag = progress.lagOf(partition);
    if (lag > 0) {
      long from = progress.committedOffset(partition);
      deleted(partition, from, from + lag);
      progress.add(Count.DELETED_OFFSETS, lag);
    }
    if (partition.partition() == 0) {
      LOG.warn("Topic {} was deleted. Its stream stays as it is.", partition.topic());
    }
    progress.forget(partition);
  }

  void invalid(ConsumerRecord<?, ?> record, LakestreamException refusal) {
    String what =
        "offset %s of %s"
            .formatted(
                record.offset(), name(new TopicPartition(record.topic(), record.partition())));
    String why =
        record.timestamp() == ConsumerRecord.NO_TIMESTAMP
            ? "It has no timestamp, and a stream's records need one."
            : refusal.getMessage();
    if (!settings.skipInvalid()) {
      throw INVALID.error(
          "Cannot mirror %s. %s Add --skip-invalid to go on without such records.", what, why);
    }
    if (++invalidRecords <= MOST_RECORDS_LOGGED) {
      String more = invalidRecords == MOST_RECORDS_LOGGED ? " Further ones are only counted." : "";
      LOG.warn("Skipped {}. {}{}", what, why, more);
    }
  }

  /** No skip can mend this, since other records will take the same offsets. */
  static LakestreamException truncated(TopicPartition partition, long copied) {
    return DATA_LOSS.error(
        "Cannot go on mirroring %s from offset %d: Kafka has lost records below it that were copied, as an unclean leader election or a restore does. Drop the stream, or add --rename %s=NAME.",
        name(partition), copied, partition.topic());
  }

  private static String name(TopicPartition partition) {
    return "partition " + partition.partition() + " of topic " + partition.topic();
  }
}
