package dev.lakestream.simulation.model;

import dev.lakestream.internal.log.LogRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What a log holds, as it was read right after each append. */
public final class LogModel {
  /** The ways to read it. */
  public enum View {
    RECORDS,
    ROWS,
    DEAD_LETTERS
  }

  final LogRef log;
  final NavigableMap<Long, Sent> records = new TreeMap<>();
  final Map<Long, Long> appendedMillis = new HashMap<>();
  final Map<String, Sent> lastByWriter = new HashMap<>();
  long end;
  long trimmedByHand;

  LogModel(LogRef log) {
    this.log = log;
  }

  public void allowTrim(long offset) {
    trimmedByHand = Math.max(trimmedByHand, offset);
  }

  public List<Seen> expected(View view, long from, long until) {
    List<Seen> expected = new ArrayList<>();
    records
        .subMap(from, Math.max(from, until))
        .forEach(
            (offset, sent) -> {
              if (view == View.RECORDS) {
                expected.add(new Seen(offset, sent.id(), sent.value()));
              } else if (sent.isDeadLetter() == (view == View.DEAD_LETTERS)) {
                boolean hasRow = sent.value() != null && !sent.isDeadLetter();
                expected.add(new Seen(offset, sent.id(), hasRow ? Long.toString(sent.id()) : null));
              }
            });
    return expected;
  }
}
