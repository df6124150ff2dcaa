package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.Fetched;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.Offsets;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;

/** Runs one scanner over all of a reader's splits, on the fetcher thread. */
final class PartitionFetcher<B> implements SplitReader<Handover<B>, PartitionSplit> {
  private final SourceSettings settings;
  private final Warehouse warehouse;
  private final Reading<B, ?> reading;
  private final StreamScanner<B> scanner;
  private final AtomicBoolean wokenUp = new AtomicBoolean();

  PartitionFetcher(
      SourceSettings settings, Warehouse warehouse, Reading<B, ?> reading, ScanListener listener) {
    this.settings = settings;
    this.warehouse = warehouse;
    this.reading = reading;
    this.scanner = reading.openScanner(warehouse.storage(), settings.trimPolicy(), listener);
  }

  @Override
  public RecordsWithSplitIds<Handover<B>> fetch() {
    Fetched<B> step = scanner.tail();
    while (step == null && !wokenUp.getAndSet(false)) {
      step = scanner.tail();
    }
    return step == null ? new RecordsBySplits<>(Map.of(), Set.of()) : new Handover<>(step, reading);
  }

  @Override
  public void handleSplitsChanges(SplitsChange<PartitionSplit> change) {
    if (!(change instanceof SplitsAddition)) {
      change.splits().forEach(split -> scanner.remove(split.splitId()));
      return;
    }
    Map<StreamRef, StreamDescriptor> streams = new HashMap<>();
    for (PartitionSplit split : change.splits()) {
      StreamDescriptor stream =
          streams.computeIfAbsent(split.stream(), ref -> settings.load(warehouse, ref));
      scanner.add(
          split.splitId(),
          new LogSlice(stream, split.log().partition(), split.offset(), split.until()));
    }
    // State is ahead of its log if the metadata store was put back to an older backup.
    Storage storage = warehouse.storage();
    storage.inParallel(
        change.splits(),
        split -> {
          long until = split.until() == LogIndex.UNBOUNDED ? 0 : split.until();
          Offsets.checkExists(storage, split.log(), Math.max(split.offset(), until));
          return split;
        });
  }

  @Override
  public void pauseOrResumeSplits(
      Collection<PartitionSplit> toPause, Collection<PartitionSplit> toResume) {
    toPause.forEach(split -> scanner.pause(split.splitId()));
    toResume.forEach(split -> scanner.resume(split.splitId()));
  }

  @Override
  public void wakeUp() {
    wokenUp.set(true);
    scanner.wakeUp();
  }

  @Override
  public void close() {
    scanner.close();
  }
}
