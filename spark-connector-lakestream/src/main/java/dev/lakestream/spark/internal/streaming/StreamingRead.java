package dev.lakestream.spark.internal.streaming;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.ursa.Refusals;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.spark.internal.scan.Bound;
import dev.lakestream.spark.internal.scan.Pushdown;
import dev.lakestream.spark.internal.scan.Read;
import dev.lakestream.spark.internal.scan.StreamingOptions;
import dev.lakestream.spark.internal.scan.TaskReaderFactory;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.PartitionOffset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReportsSourceMetrics;
import org.apache.spark.sql.connector.read.streaming.SupportsRealTimeMode;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.jspecify.annotations.Nullable;

/** A streaming query's source. Spark calls it from the query's own thread. */
public final class StreamingRead
    implements MicroBatchStream,
        SupportsTriggerAvailableNow,
        SupportsRealTimeMode,
        ReportsSourceMetrics {
  private final Read read;
  private final Bound start;
  private final String checkpointLocation;
  private final Admission admission;
  private final Optional<CursorMover> cursor;
  private @Nullable Warehouse warehouse;
  private @Nullable StreamOffset initial;
  private boolean availableNow;
  private volatile boolean realTime;
  // As the last trigger saw them.
  private @Nullable List<LogSlice> logs;
  private StreamOffset realTimeStart = StreamOffset.EMPTY;

  /**
   * @param defaultStart where to start if neither the checkpoint nor the options say
   */
  public StreamingRead(Read read, Bound defaultStart, String checkpointLocation) {
    StreamingOptions options = read.options().forStreaming();
    if (options.cursor().isPresent() && read.config().isAttached()) {
      throw Refusals.of("keep the cursor that option 'cursor' or 'kafka.group.id' names");
    }
    this.read = read;
    this.start = read.options().start().orElse(defaultStart);
    this.checkpointLocation = checkpointLocation;
    this.admission = new Admission(options);
    this.cursor = options.cursor().map(CursorMover::new);
  }

  @Override
  public Offset initialOffset() {
    if (initial == null) {
      initial =
          new InitialOffsets(checkpointLocation)
              .findOrStore(() -> ask(follower -> follower.find(start)));
    }
    return initial;
  }

  @Override
  public Offset deserializeOffset(String json) {
    return StreamOffset.parse(json);
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    return admission.toReadLimit();
  }

  /** The ends are fixed at the first trigger, which comes after "latest" has been looked up. */
  @Override
  public void prepareForTriggerAvailableNow() {
    availableNow = true;
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark gives a source with limits its start");
  }

  /** The limit is this source's own, unless the trigger lifts it. */
  @Override
  public Offset latestOffset(Offset committed, ReadLimit limit) {
    return ask(
        follower -> {
          if (logs == null || !availableNow) {
            logs = follower.fetchLogs();
          }
          Storage storage = warehouse().storage();
          Follower.Unread unread = follower.unread(StreamOffset.of(committed), logs);
          cursor.ifPresent(mover -> mover.moveToStartOf(storage, unread.slices()));
          if (limit instanceof ReadAllAvailable) {
            return unread.start().after(unread.slices());
          }
          // A trigger that ends when a batch is empty would take waiting for being done.
          if (!availableNow && admission.putsOff(unread.slices(), storage.now())) {
            return unread.start();
          }
          return unread
              .start()
              .after(admission.admit(storage, follower.untrimmed(unread.slices())));
        });
  }

  @Override
  public @Nullable Offset reportLatestOffset() {
    return logs == null ? null : StreamOffset.EMPTY.after(logs);
  }

  @Override
  public InputPartition[] planInputPartitions(Offset from, Offset until) {
    return ask(follower -> follower.planTasks(StreamOffset.of(from), StreamOffset.of(until)))
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    TrimPolicy trimPolicy = read.options().trimPolicy();
    return realTime
        ? new RealTimeReader.Factory(read.config(), read.projection(), trimPolicy)
        : new TaskReaderFactory(read.config(), read.projection(), trimPolicy, Pushdown.NO_LIMIT);
  }

  /**
   * Spark calls this only when another batch begins, which for the last one is never. So the cursor
   * moves in {@link #latestOffset(Offset, ReadLimit)}, which follows each commit at once.
   */
  @Override
  public void commit(Offset end) {}

  /** The Kafka source's measures of lag, against the ends as they are after the batch. */
  @Override
  public Map<String, String> metrics(Optional<Offset> consumed) {
    if (consumed.isEmpty()) {
      return Map.of();
    }
    StreamOffset position = StreamOffset.of(consumed.get());
    LongSummaryStatistics lag =
        ask(Follower::fetchLogs).stream()
            .mapToLong(log -> log.until() - position.offset(log.stream().ref(), log.partition()))
            .map(behind -> Math.max(0, behind))
            .summaryStatistics();
    return lag.getCount() == 0
        ? Map.of()
        : Map.of(
            "minOffsetsBehindLatest", Long.toString(lag.getMin()),
            "maxOffsetsBehindLatest", Long.toString(lag.getMax()),
            "avgOffsetsBehindLatest", Double.toString(lag.getAverage()));
  }

  @Override
  public void prepareForRealTimeMode() {
    read.options().checkForRealTime();
    realTime = true;
  }

  public boolean isRealTime() {
    return realTime;
  }

  @Override
  public InputPartition[] planInputPartitions(Offset from) {
    Follower.Unread unread =
        ask(follower -> follower.unread(StreamOffset.of(from), follower.fetchLogs()));
    realTimeStart = unread.start();
    return RealTimeTask.plan(
        unread.slices(), SparkSession.active().sparkContext().defaultParallelism());
  }

  @Override
  public Offset mergeOffsets(PartitionOffset[] reached) {
    StreamOffset merged = realTimeStart;
    for (PartitionOffset task : reached) {
      merged = merged.with(((RealTimeReader.Reached) task).offsets());
    }
    return merged;
  }

  @Override
  public void stop() {
    if (warehouse != null) {
      warehouse.close();
    }
  }

  @Override
  public String toString() {
    return "Lakestream[" + read.subject() + "]";
  }

  // Opened late, because Spark does not stop the sources of a query that fails to start.
  private Warehouse warehouse() {
    if (warehouse == null) {
      warehouse = Warehouse.openLingering(read.config());
    }
    return warehouse;
  }

  private <T> T ask(Function<Follower, T> question) {
    try {
      return question.apply(new Follower(read, warehouse()));
    } catch (LakestreamException e) {
      if (!Thread.currentThread().isInterrupted()) {
        throw e;
      }
      // Spark interrupts a query to stop it, and takes any other exception for a failure.
      InterruptedIOException interrupted = new InterruptedIOException(e.getMessage());
      interrupted.initCause(e);
      throw new UncheckedIOException(interrupted);
    }
  }
}
