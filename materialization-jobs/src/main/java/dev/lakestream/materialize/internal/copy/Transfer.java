package dev.lakestream.materialize.internal.copy;

import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.MixedBatch;
import dev.lakestream.internal.read.decode.RowDecoder;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the records of one commit, and writes them to the target. */
final class Transfer implements ScanListener {
  private static final Logger LOG = LoggerFactory.getLogger(Transfer.class);

  /** So that a job that keeps being killed still gets on. */
  private static final long LONGEST_NANOS = Duration.ofSeconds(30).toNanos();

  private final Storage storage;
  private final StreamDescriptor stream;
  private final CopyPolicy policy;
  private final Target target;
  private final RejectedRecords rejected;
  private final Changes changes;
  private final RowDecoder judge;
  private final List<Long> offsets = new ArrayList<>();
  private int records;
  private long skipped;

  /** The stream has columns that the table has yet to follow. Nothing has been committed. */
  static final class OutdatedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    OutdatedException() {
      super("The stream's columns are changing. The copy will follow them.");
    }
  }

  Transfer(
      Storage storage,
      StreamDescriptor stream,
      CopyPolicy policy,
      Target target,
      Bookmark from,
      RejectedRecords rejected) {
    this.storage = storage;
    this.stream = stream;
    this.policy = policy;
    this.target = target;
    this.rejected = rejected;
    this.changes = new Changes(stream, policy, from.shape(), rejected);
    this.judge =
        new RowDecoder(
            new SchemaVersions(storage, stream), StreamOptions.Replay.LOGICAL, List.of());
    for (int partition = 0;
        partition < Math.max(stream.partitionCount(), from.offsets().size());
        partition++) {
      offsets.add(from.offset(partition));
    }
  }

  /** Stops at these offsets, or sooner. Returns where it stopped. */
  List<Long> run(List<Long> ends) throws IOException {
    int most = policy.get(CopyOptions.BATCH_SIZE);
    long began = System.nanoTime();
    try (StreamScanner<MixedBatch> scanner =
        StreamScanner.ofRowsAndMisfits(storage, changes.wanted(), trimPolicy(), this)) {
      for (int partition = 0; partition < ends.size(); partition++) {
        if (offsets.get(partition) < ends.get(partition)) {
          scanner.add(
              Integer.toString(partition),
              new LogSlice(stream, partition, offsets.get(partition), ends.get(partition)));
        }
      }
      for (Fetched<MixedBatch> step = scanner.take(); step != null; step = scanner.take()) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("The job is closing");
        }
        offsets.set(step.slice().partition(), take(step, most - records));
        if (records == most
            || target.isFull()
            || rejected.isFull()
            || System.nanoTime() - began > LONGEST_NANOS) {
          break;
        }
      }
    }
    target.flush();
    return List.copyOf(offsets);
  }

  int records() {
    return records;
  }

  long skippedOffsets() {
    return skipped;
  }

  /** Returns the offset to go on at. */
  private long take(Fetched<MixedBatch> step, int room) throws IOException {
    MixedBatch batch = step.batch();
    if (batch == null) {
      return step.nextOffset();
    }
    int partition = step.slice().partition();
    int count = Math.min(room, batch.offsets().size());
    int[] rows = new int[count];
    int good = 0;
    for (int entry = 0; entry < count; entry++) {
      if (batch.isRow(entry)) {
        rows[good++] = batch.position(entry);
      } else {
        rejected.add(
            partition,
            batch.offsets().get(entry),
            whyMisfit(partition, batch.misfits(), batch.position(entry)));
      }
    }
    Optional<VectorRows> changed =
        good == 0
            ? Optional.empty()
            : changes.of(partition, batch.rows(), Arrays.copyOf(rows, good));
    if (changed.isPresent()) {
      target.write(changed.get());
    }
    records += count;
    return count < batch.offsets().size() ? batch.offsets().get(count) : step.nextOffset();
  }

  private String whyMisfit(int partition, RecordBatch misfits, int row) {
    StringBuilder reason =
        new StringBuilder("it does not fit the columns that it was written under");
    judge.decode(
        partition,
        stream.schema().version(),
        misfits.select(new int[] {row}),
        (records, place, why) -> reason.replace(0, reason.length(), why));
    return reason.toString();
  }

  private TrimPolicy trimPolicy() {
    return policy.get(CopyOptions.SKIP_TRIMMED)
        ? TrimPolicy.SKIP
        : TrimPolicy.fail(
            "To go on without them, set option '"
                + policy.key(CopyOptions.SKIP_TRIMMED)
                + "' to true.");
  }

  @Override
  public void onSkipped(LogRef log, long from, long until) {
    LOG.warn(
        "Copy {} skips offsets {} to {} of {}, which were trimmed",
        policy.name(),
        from,
        until - 1,
        log);
    skipped += until - from;
  }

  @Override
  public void onNewerSchema() {
    throw new OutdatedException();
  }
}
