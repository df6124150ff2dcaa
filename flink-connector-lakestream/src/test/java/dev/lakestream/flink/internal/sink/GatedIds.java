package dev.lakestream.flink.internal.sink;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.util.IteratorSourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.NumberSequenceIterator;

/** Counts up from 0, but only as far as the test has allowed. Run it with a parallelism of 1. */
final class GatedIds extends NumberSequenceSource {
  static final long ENDLESS = Long.MAX_VALUE;
  private static final long serialVersionUID = 1L;

  /** Ids below this may be emitted. */
  static volatile long allowed;

  /** The id that the running reader emits next; -1 until it has its split. */
  static volatile long next;

  /** Fails the reader once. */
  static volatile boolean failing;

  private final long count;

  GatedIds(long count) {
    super(0, count - 1);
    this.count = count;
  }

  @Override
  public Boundedness getBoundedness() {
    return count == ENDLESS ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext readerContext) {
    next = -1;
    return new IteratorSourceReader<Long, NumberSequenceIterator, NumberSequenceSplit>(
        readerContext) {
      @Override
      public void addSplits(List<NumberSequenceSplit> splits) {
        next = splits.get(0).from();
        super.addSplits(splits);
      }

      @Override
      public InputStatus pollNext(ReaderOutput<Long> output) {
        if (failing) {
          next = -1;
          failing = false;
          throw new IllegalStateException("Injected source failure");
        }
        if (next >= allowed && next < count) {
          LockSupport.parkNanos(2_000_000);
          return InputStatus.MORE_AVAILABLE;
        }
        return super.pollNext(output);
      }

      @Override
      protected Long convert(Long id) {
        next = id + 1;
        return id;
      }
    };
  }
}
