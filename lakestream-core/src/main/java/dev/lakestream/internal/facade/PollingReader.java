package dev.lakestream.internal.facade;

import dev.lakestream.api.StreamReader;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The public reader. */
final class PollingReader implements StreamReader {
  private final Storage storage;
  private final StreamScanner<RecordBatch> scanner;
  private final Map<Integer, Long> positions;

  PollingReader(Storage storage, StreamDescriptor stream, Map<Integer, Long> startOffsets) {
    this.storage = storage;
    this.scanner = StreamScanner.ofRecords(storage, TrimPolicy.FAIL, ScanListener.NONE);
    this.positions = new TreeMap<>(startOffsets);
    positions.forEach(
        (partition, offset) -> {
          Offsets.checkExists(storage, stream.log(partition), offset);
          scanner.add(
              partition.toString(), new LogSlice(stream, partition, offset, LogIndex.UNBOUNDED));
        });
  }

  @Override
  public List<StreamRecord> poll(Duration timeout) {
    Instant began = storage.clock().instant();
    boolean waiting = false;
    while (true) {
      // The first look is at every log, so that a record acknowledged before this call is found.
      Fetched<RecordBatch> step = waiting ? scanner.tail() : scanner.poll();
      if (step == null) {
        if (Duration.between(began, storage.clock().instant()).compareTo(timeout) >= 0) {
          return List.of();
        }
        waiting = true;
        continue;
      }
      positions.put(step.slice().partition(), step.nextOffset());
      RecordBatch batch = step.batch();
      if (batch != null) {
        LogRef log = step.slice().log();
        return IntStream.range(0, batch.size())
            .<StreamRecord>mapToObj(row -> new BatchRecord(log, batch, row))
            .toList();
      }
    }
  }

  @Override
  public Map<Integer, Long> positions() {
    return Map.copyOf(positions);
  }

  @Override
  public void close() {
    scanner.close();
  }
}
