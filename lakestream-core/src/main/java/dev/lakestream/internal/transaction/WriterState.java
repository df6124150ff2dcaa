package dev.lakestream.internal.transaction;

import dev.lakestream.internal.store.Signed;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The record of a series of {@link LeasedWrite}s. Leases and the decision share it, so that one
 * compare-and-set settles a race between a commit and whoever gives the write up.
 *
 * @param epoch the last that was decided, or -1
 * @param unfinished that decision, until all its records are visible
 * @param leases when each undecided write's lease ends
 */
record WriterState(@Signed long epoch, @Nullable Decision unfinished, Map<UUID, Long> leases) {
  static final WriterState NEW = new WriterState(-1, null, Map.of());

  record Decision(UUID write, long decidedMillis) {}

  boolean isFinishing(UUID write) {
    return unfinished != null && unfinished.write().equals(write);
  }

  boolean isIdle() {
    return unfinished == null && leases.isEmpty();
  }

  WriterState withLease(UUID write, long endMillis) {
    Map<UUID, Long> changed = new HashMap<>(leases);
    changed.put(write, endMillis);
    return new WriterState(epoch, unfinished, changed);
  }

  WriterState withoutLease(UUID write) {
    Map<UUID, Long> changed = new HashMap<>(leases);
    changed.remove(write);
    return new WriterState(epoch, unfinished, changed);
  }

  WriterState withoutLeasesEndedBy(long millis) {
    Map<UUID, Long> changed = new HashMap<>(leases);
    changed.values().removeIf(end -> end <= millis);
    return new WriterState(epoch, unfinished, changed);
  }

  /** Unchanged unless the write holds a lease, its epoch is new, and the last one is finished. */
  WriterState deciding(UUID write, long newEpoch, long now) {
    return unfinished == null && newEpoch > epoch && leases.containsKey(write)
        ? new WriterState(newEpoch, new Decision(write, now), withoutLease(write).leases())
        : this;
  }

  WriterState finished(UUID write) {
    return isFinishing(write) ? new WriterState(epoch, null, leases) : this;
  }
}
