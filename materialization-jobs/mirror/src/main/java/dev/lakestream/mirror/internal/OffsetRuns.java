package dev.lakestream.mirror.internal;

import dev.lakestream.internal.store.SelfChecking;
import dev.lakestream.internal.transaction.Receipt;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;

/** Pairs records' offsets in Kafka with those in a stream. Only a gap in either takes space. */
final class OffsetRuns {
  private final List<Run> runs = new ArrayList<>();

  private record Run(long kafkaOffset, long streamOffset, long count) {
    static final Run NONE = new Run(0, 0, 0);

    long kafkaEnd() {
      return kafkaOffset + count;
    }

    long streamEnd() {
      return streamOffset + count;
    }
  }

  /** The stored form: for each run, the gaps before it and its length, which compress well. */
  record Steps(List<Long> kafkaGaps, List<Long> streamGaps, List<Long> counts)
      implements SelfChecking {
    @Override
    public void checkStored() {
      SelfChecking.require(
          kafkaGaps.size() == counts.size() && streamGaps.size() == counts.size(),
          "its lists differ in length");
    }
  }

  static OffsetRuns of(Steps steps) {
    OffsetRuns read = new OffsetRuns();
    for (int i = 0; i < steps.counts().size(); i++) {
      Run before = read.last();
      read.add(
          before.kafkaEnd() + steps.kafkaGaps().get(i),
          before.streamEnd() + steps.streamGaps().get(i),
          steps.counts().get(i));
    }
    return read;
  }

  Steps toSteps() {
    Steps steps = new Steps(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Run before = Run.NONE;
    for (Run run : runs) {
      steps.kafkaGaps().add(run.kafkaOffset() - before.kafkaEnd());
      steps.streamGaps().add(run.streamOffset() - before.streamEnd());
      steps.counts().add(run.count());
      before = run;
    }
    return steps;
  }

  /** Adds a record of a write that has no offsets yet, and so numbers its records from 0. */
  void addUnplaced(long kafkaOffset) {
    add(kafkaOffset, last().streamEnd(), 1);
  }

  /** Adds such a write's records, at the offsets that they got. */
  void addPlaced(OffsetRuns write, List<Receipt.Span> spans) {
    Iterator<Receipt.Span> nextSpans = spans.iterator();
    long streamOffset = 0;
    long leftInSpan = 0;
    for (Run run : write.runs) {
      for (long kafkaOffset = run.kafkaOffset(); kafkaOffset < run.kafkaEnd(); ) {
        if (leftInSpan == 0) {
          Receipt.Span span = nextSpans.next();
          streamOffset = span.baseOffset();
          leftInSpan = span.count();
        }
        long count = Math.min(leftInSpan, run.kafkaEnd() - kafkaOffset);
        add(kafkaOffset, streamOffset, count);
        kafkaOffset += count;
        streamOffset += count;
        leftInSpan -= count;
      }
    }
  }

  private void add(long kafkaOffset, long streamOffset, long count) {
    Run last = last();
    if (!runs.isEmpty() && last.kafkaEnd() == kafkaOffset && last.streamEnd() == streamOffset) {
      runs.set(
          runs.size() - 1, new Run(last.kafkaOffset(), last.streamOffset(), last.count() + count));
    } else {
      runs.add(new Run(kafkaOffset, streamOffset, count));
    }
  }

  /** The stream offset just after the last record that lies below an offset in Kafka, if any. */
  OptionalLong findCursor(long kafkaOffset) {
    for (int i = runs.size() - 1; i >= 0; i--) {
      Run run = runs.get(i);
      if (run.kafkaOffset() < kafkaOffset) {
        return OptionalLong.of(
            run.streamOffset() + Math.min(kafkaOffset - run.kafkaOffset(), run.count()));
      }
    }
    return OptionalLong.empty();
  }

  int size() {
    return runs.size();
  }

  long recordCount() {
    return runs.stream().mapToLong(Run::count).sum();
  }

  boolean startsBelowInKafka(long offset) {
    return !runs.isEmpty() && runs.get(0).kafkaOffset() < offset;
  }

  boolean startsBelowInStream(long offset) {
    return !runs.isEmpty() && runs.get(0).streamOffset() < offset;
  }

  private Run last() {
    return runs.isEmpty() ? Run.NONE : runs.get(runs.size() - 1);
  }
}
