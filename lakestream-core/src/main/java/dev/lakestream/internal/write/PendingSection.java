package dev.lakestream.internal.write;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.wal.BatchBuilder;
import dev.lakestream.internal.wal.WalEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The records of one log that will go into one WAL object. */
public final class PendingSection {
  public final LogRef log;
  final List<WalEntry> entries = new ArrayList<>();
  int recordCount;

  /** The records not yet in an entry. Null once the object is sealed. */
  @Nullable BatchBuilder openBatch;

  /** Set only if somebody waits for a record's offset, as learning it may cost a search. */
  @Nullable CompletableFuture<Long> baseOffset;

  /** The same, on the thread that runs that caller's callbacks. */
  @Nullable CompletableFuture<Long> acknowledged;

  PendingSection(LogRef log) {
    this.log = log;
  }
}
