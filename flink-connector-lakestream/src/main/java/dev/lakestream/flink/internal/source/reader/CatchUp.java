package dev.lakestream.flink.internal.source.reader;

import dev.lakestream.flink.internal.source.split.SourceEvents;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** Tells the enumerator whether a reader is still reading what existed when it started. */
final class CatchUp {
  private final SourceReaderContext context;
  private final Set<SplitProgress<?>> behind;
  private boolean saidBehind;

  CatchUp(SourceReaderContext context, Collection<? extends SplitProgress<?>> splits) {
    this.context = context;
    this.behind = new HashSet<>(splits);
    reportIfDone();
  }

  void review(SplitProgress<?> split) {
    if (split.hasCaughtUpOnce()) {
      forget(split);
    } else if (!saidBehind && split.isEndKnown() && behind.contains(split)) {
      saidBehind = true;
      context.sendSourceEventToCoordinator(new SourceEvents.CatchingUp(true));
    }
  }

  void forget(SplitProgress<?> split) {
    if (behind.remove(split)) {
      reportIfDone();
    }
  }

  private void reportIfDone() {
    if (behind.isEmpty()) {
      context.sendSourceEventToCoordinator(new SourceEvents.CatchingUp(false));
    }
  }
}
