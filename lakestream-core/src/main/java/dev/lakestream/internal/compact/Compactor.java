package dev.lakestream.internal.compact;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.KnownStreams;
import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Carries out one compaction task. Nobody sees its files until the journal takes them. */
public final class Compactor {
  private final Storage storage;
  private final SchemaVersions versions;
  private final StreamDescriptor stream;
  private final CompactionTask task;
  private final List<CompactedRange> ranges = new ArrayList<>();
  private @Nullable RangeWriter open;

  private Compactor(Storage storage, SchemaVersions versions, CompactionTask task) {
    this.storage = storage;
    this.versions = versions;
    this.stream = versions.stream();
    this.task = task;
  }

  /**
   * Writes the task's files, starting a new one whenever the target size is reached.
   *
   * @param cancelled asked between batches
   * @return ranges that cover the task, to be committed together; none if it was cancelled or
   *     another job has compacted some of it
   */
  public static List<CompactedRange> run(
      Storage storage, StreamDescriptor stream, CompactionTask task, BooleanSupplier cancelled) {
    StreamDescriptor known = new KnownStreams(storage).withPartition(stream, task.partition());
    Compactor compactor = new Compactor(storage, new SchemaVersions(storage, known), task);
    List<CompactedRange> ranges = compactor.run(cancelled);
    return compactor.isOutgrown()
        ? run(storage, compactor.versions.stream(), task, cancelled)
        : ranges;
  }

  /** Whether it has met a record that is newer than its files' columns, and must start again. */
  private boolean isOutgrown() {
    return versions.stream().schemas().size() > stream.schemas().size();
  }

  private List<CompactedRange> run(BooleanSupplier cancelled) {
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(storage, TrimPolicy.READ_ANYWAY, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, task.partition(), task.from(), task.until()));
      return compact(scanner, cancelled);
    } catch (ArithmeticException e) {
      // A widened value shows the same.
      if (!isOutgrown()) {
        throw e;
      }
      return List.of();
    } catch (LakestreamException e) {
      // Only what has been compacted is ever deleted.
      if (e.kind() != LakestreamException.Kind.DATA_LOSS) {
        throw e;
      }
      return List.of();
    } finally {
      closeRange();
    }
  }

  private List<CompactedRange> compact(
      StreamScanner<RecordBatch> scanner, BooleanSupplier cancelled) {
    long targetBytes = stream.option(StreamOptions.TARGET_FILE_SIZE);
    IndexRecord previous = null;
    for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
      IndexRecord source = step.source();
      if (source == null) {
        continue;
      }
      if (source.compacted() != null || cancelled.getAsBoolean()) {
        return List.of();
      }
      if (open != null
          && previous != null
          && previous.endOffset() == source.baseOffset()
          && open.sizeInBytes() >= targetBytes) {
        finishRange(previous);
      }
      if (open == null) {
        open = new RangeWriter(storage, versions, task.partition(), source);
      }
      RecordBatch records = step.batch();
      if (records != null) {
        open.write(source, records);
      }
      if (isOutgrown()) {
        return List.of();
      }
      previous = source;
    }
    finishRange(requireNonNull(previous));
    return ranges;
  }

  private void finishRange(IndexRecord last) {
    ranges.add(requireNonNull(open).finish(last));
    closeRange();
  }

  private void closeRange() {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
