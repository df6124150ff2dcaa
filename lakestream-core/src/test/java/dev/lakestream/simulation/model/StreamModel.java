package dev.lakestream.simulation.model;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.journal.JournalEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What is known of one incarnation of a stream. */
public final class StreamModel {
  final List<LogModel> logs = new ArrayList<>();

  /** By position. The cleaner deletes the real ones. */
  final Map<Long, JournalEntry> journal = new HashMap<>();

  StreamDescriptor descriptor;
  boolean everHadNoTable;
  private boolean dropReturned;

  public StreamDescriptor descriptor() {
    return descriptor;
  }

  public LogModel log(int partition) {
    return logs.get(partition);
  }

  /** From the moment that a drop is decided, it promises nothing. */
  public boolean isDropped() {
    return descriptor.dropping();
  }

  public boolean hasDropReturned() {
    return dropReturned;
  }

  public void onDropReturned() {
    dropReturned = true;
  }

  void update(StreamDescriptor newer) {
    descriptor = newer;
    everHadNoTable |= newer.option(StreamOptions.TABLE_FORMATS).isEmpty();
    while (logs.size() < newer.partitionCount()) {
      logs.add(new LogModel(newer.log(logs.size())));
    }
  }
}
