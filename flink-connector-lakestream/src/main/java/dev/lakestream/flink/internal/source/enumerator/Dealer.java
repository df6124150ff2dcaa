package dev.lakestream.flink.internal.source.enumerator;

import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.flink.internal.source.split.SourceEvents;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;

/** In streaming mode, deals whole partitions so that the readers have as many each. */
final class Dealer {
  private final SplitEnumeratorContext<PartitionSplit> context;
  private final boolean dealsOnce;
  private final List<Seat> seats;

  private static final class Seat {
    final int reader;
    final List<PartitionSplit> waiting = new ArrayList<>();
    int held;
    boolean heldIsKnown;
    boolean listening;
    boolean answered;

    Seat(int reader, boolean heldIsKnown) {
      this.reader = reader;
      this.heldIsKnown = heldIsKnown;
    }
  }

  /**
   * @param dealsOnce whether no split will be found later
   * @param restored whether readers may have splits from their own state
   */
  Dealer(SplitEnumeratorContext<PartitionSplit> context, boolean dealsOnce, boolean restored) {
    this.context = context;
    this.dealsOnce = dealsOnce;
    // Readers that end may have to take turns in too few slots, so none waits for another.
    this.seats =
        IntStream.range(0, context.currentParallelism())
            .mapToObj(reader -> new Seat(reader, dealsOnce || !restored))
            .toList();
  }

  void onRegistered(int reader) {
    seats.get(reader).listening = false;
    seats.get(reader).answered = false;
  }

  void onHolding(int reader, int splits) {
    Seat seat = seats.get(reader);
    seat.held = splits;
    seat.heldIsKnown = true;
    seat.listening = true;
  }

  /** Keeps the splits for the same reader: the others may have ended. */
  void takeBack(int reader, List<PartitionSplit> splits) {
    seats.get(reader).waiting.addAll(splits);
    seats.get(reader).held -= splits.size();
  }

  /** Empties the list, unless some reader has yet to say how many splits it restored. */
  void deal(List<PartitionSplit> undealt) {
    if (!seats.stream().allMatch(seat -> seat.heldIsKnown)) {
      return;
    }
    PartitionSplit.byStream(undealt.stream()).values().forEach(this::share);
    undealt.clear();
    Set<Integer> running = context.registeredReaders().keySet();
    seats.stream()
        .filter(seat -> seat.listening && running.contains(seat.reader))
        .forEach(this::serve);
  }

  /** Neighbouring partitions lie side by side in WAL objects, where one request reads them all. */
  private void share(List<PartitionSplit> ofStream) {
    int[] shares = new int[seats.size()];
    Comparator<Seat> byLoad =
        Comparator.comparingInt(seat -> seat.held + seat.waiting.size() + shares[seat.reader]);
    ofStream.forEach(split -> shares[Collections.min(seats, byLoad).reader]++);
    int from = 0;
    for (Seat seat : seats) {
      seat.waiting.addAll(ofStream.subList(from, from + shares[seat.reader]));
      from += shares[seat.reader];
    }
  }

  Stream<PartitionSplit> waiting() {
    return seats.stream().flatMap(seat -> seat.waiting.stream());
  }

  private void serve(Seat seat) {
    if (!seat.waiting.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(Map.of(seat.reader, List.copyOf(seat.waiting))));
      seat.held += seat.waiting.size();
      seat.waiting.clear();
    }
    if (!seat.answered) {
      seat.answered = true;
      if (dealsOnce) {
        context.signalNoMoreSplits(seat.reader);
      } else {
        context.sendEventToSourceReader(seat.reader, new SourceEvents.SplitsDealt());
      }
    }
  }
}
