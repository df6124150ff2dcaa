package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.mirror.internal.Progress.Count;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One task's whole work: it says when to look at the cluster, read and commit. After an outage it
 * starts again from what the warehouse holds, exactly as a new process would.
 */
public final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final long LONGEST_WAIT_MILLIS = 200;
  private static final long LONGEST_PAUSE_MILLIS = 10_000;

  private final MirrorSettings settings;
  private final Share share;
  private final Warehouse warehouse;
  private final Storage storage;
  private final Progress progress;
  private final MirroredStreams streams;
  private final Losses losses;
  private volatile boolean stopped;
  private boolean hasLooked;
  private int failures;
  private long firstFailureMillis;

  public Worker(MirrorSettings settings, Share share, Warehouse warehouse, Progress progress) {
    this.settings = settings;
    this.share = share;
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
    this.progress = progress;
    this.streams = new MirroredStreams(warehouse, settings.streams());
    this.losses = new Losses(settings, progress);
  }

  /** Returns when it is stopped, or with {@code --once} is done. */
  public void run() {
    while (!stopped) {
      try {
        connectAndCopy();
        return;
      } catch (LakestreamException e) {
        if (e.kind() == NOT_FOUND) {
          // For the better message.
          streams.checkNoneDropped();
        }
        if (e.kind() != UNAVAILABLE || stopped) {
          throw e;
        }
        pauseOrGiveUp(e);
      }
    }
  }

  /** From any thread. What is not committed is read again by the next job. */
  public void stop() {
    stopped = true;
  }

  private void pauseOrGiveUp(LakestreamException failure) {
    long now = storage.now();
    if (failures++ == 0) {
      firstFailureMillis = now;
    }
    if (now - firstFailureMillis >= settings.retryFor().toMillis()) {
      throw UNAVAILABLE.error(
          failure,
          "%s The mirror gave up after %d tries (see --retry-for). Nothing is lost: start it again, and it goes on from its last commit.",
          failure.getMessage(),
          failures);
    }
    progress.add(Count.RETRIES, 1);
    LOG.warn("{} The mirror will try again.", failure.getMessage());
    storage.pause(Math.min(LONGEST_PAUSE_MILLIS, 100L << Math.min(failures, 10)));
  }

  private void connectAndCopy() {
    // Read anew each time, since a secret may have been replaced.
    ClientProperties properties = settings.kafka().resolve();
    try (KafkaCluster kafka = new KafkaCluster(properties);
        Copier copier = new Copier(warehouse, streams, kafka, losses, progress)) {
      copy(kafka, copier, new CursorTranslator(storage, kafka, settings.groups(), progress));
    } catch (KafkaException e) {
      throw KafkaCluster.explain(e, settings.kafka(), properties);
    }
  }

  private void copy(KafkaCluster kafka, Copier copier, CursorTranslator cursors) {
    Map<TopicPartition, Long> firstEnds = new HashMap<>();
    Countdown look = new Countdown(settings.discoveryInterval(), Duration.ZERO);
    Countdown commit = new Countdown(settings.commitInterval(), settings.commitInterval());
    while (!stopped) {
      if (look.isDue()) {
        look(kafka, copier).forEach(firstEnds::putIfAbsent);
        if (!settings.once()) {
          cursors.translate(copier.copies());
          failures = progress.lag() == 0 ? 0 : failures;
        }
        look.restart();
      }
      boolean hasReadAll = settings.once() && copier.pauseAt(firstEnds);
      if (hasReadAll || copier.isFull() || commit.isDue()) {
        commit.restart();
        if (copier.commit()) {
          failures = 0;
          if (hasReadAll) {
            // It may have lost to a job that had read less.
            continue;
          }
        } else if (hasReadAll && cursors.translate(copier.copies())) {
          return;
        }
      }
      long wait = Math.min(look.millisLeft(), commit.millisLeft());
      copier.read(Duration.ofMillis(Math.min(wait, LONGEST_WAIT_MILLIS)));
    }
  }

  /** Takes up new topics and partitions, and returns where the task's own partitions end. */
  private Map<TopicPartition, Long> look(KafkaCluster kafka, Copier copier) {
    Map<String, Topic> topics = kafka.findTopics(settings.topics());
    if (topics.isEmpty() && !hasLooked && share.task() == 0) {
      reportNoTopics();
    }
    hasLooked = true;
    copier.follow(topics, share);
    Map<TopicPartition, Long> ends = copier.fetchEnds();
    ends.forEach(progress::sawEnd);
    return ends;
  }

  private void reportNoTopics() {
    if (settings.once()) {
      throw INVALID.error(
          "No topic of Kafka at %s matches --topics '%s'. It must match a whole name, as shop\\..* does.",
          settings.kafka(), settings.topics());
    }
    LOG.warn("No topic of Kafka at {} matches '{}' yet.", settings.kafka(), settings.topics());
  }
}
