package dev.lakestream.internal.journal;

import dev.lakestream.internal.log.CompactedRange;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring ranges of one log that leave together.
 *
 * @param removed in offset order; never empty
 * @param added what takes their place, or that of the last of them
 */
public record Removal(List<CompactedRange> removed, @Nullable CompactedRange added)
    implements Serializable {
  CompactedRange first() {
    return removed.get(0);
  }
}
