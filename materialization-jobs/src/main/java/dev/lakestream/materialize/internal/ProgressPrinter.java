package dev.lakestream.materialize.internal;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.run.JournalTail;
import dev.lakestream.materialize.internal.run.Scope;
import dev.lakestream.materialize.internal.run.Tally;
import dev.lakestream.materialize.internal.run.Worker;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prints a line for each commit. It watches the journals, and so works in the client wherever the
 * job runs.
 */
public final class ProgressPrinter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressPrinter.class);
  private static final long POLL_MILLIS = 2000;
  private static final long POLL_MILLIS_PER_STREAM = 20;

  private final Scope scope;
  private final PrintStream out;
  private final Worker worker;
  private final long startNanos = System.nanoTime();
  private final Map<StreamRef, JournalTail> tails = new ConcurrentHashMap<>();
  private Tally total = Tally.NOTHING;

  /** Commits from before this call are not printed. */
  public ProgressPrinter(WarehouseConfig config, Scope scope, PrintStream out) {
    this.scope = scope;
    this.out = out;
    this.worker = new Worker("progress", config);
    Futures.await(worker.submit(warehouse -> forEachStream(warehouse, this::skipToEnd)));
    keepPrinting();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // forEachStream deals with failures.
  private void keepPrinting() {
    worker
        .submitAfter(
            Duration.ofMillis(Math.max(POLL_MILLIS, tails.size() * POLL_MILLIS_PER_STREAM)),
            warehouse -> forEachStream(warehouse, this::printCommits))
        .thenRun(this::keepPrinting);
  }

  /** {@code copies} has a line for each. */
  public void printSummary(int streams, List<String> copies) {
    Tally committed = printRest();
    copies.forEach(out::println);
    String nothing = copies.isEmpty() ? "nothing new" : "nothing compacted";
    out.printf(
        Locale.ROOT,
        "Materialized %s in %.1f s: %s%n",
        Tally.count(streams, "stream"),
        (System.nanoTime() - startNanos) / 1e9,
        committed.equals(Tally.NOTHING) ? nothing : committed);
  }

  private Tally printRest() {
    return Futures.await(worker.submit(warehouse -> forEachStream(warehouse, this::printCommits)));
  }

  /** Returns the total so far. What fails here fails in the job too, which reports it. */
  private Tally forEachStream(Warehouse warehouse, BiConsumer<Storage, StreamRef> step) {
    try {
      List<StreamRef> streams = scope.find(warehouse).stream().map(StreamDescriptor::ref).toList();
      tails.keySet().retainAll(new HashSet<>(streams));
      for (StreamRef ref : streams) {
        try {
          step.accept(warehouse.storage(), ref);
        } catch (LakestreamException e) {
          LOG.debug("Cannot read the journal of stream {}", ref.id(), e);
        }
      }
    } catch (LakestreamException e) {
      LOG.debug("Cannot list the streams", e);
    }
    return total;
  }

  private void skipToEnd(Storage storage, StreamRef stream) {
    tails.put(stream, JournalTail.fromNow(storage, new Journal(storage, stream)));
  }

  private void printCommits(Storage storage, StreamRef stream) {
    JournalTail tail =
        tails.computeIfAbsent(stream, ref -> new JournalTail(storage, new Journal(storage, ref)));
    for (Change change : tail.poll()) {
      Tally added = Tally.of(change.added());
      String removed = Tally.count(Tally.of(change.removed()).files(), "file");
      switch (change.kind()) {
        case COMPACT -> {
          total = total.plus(added);
          out.println(stream.id() + ": " + added);
        }
        case MERGE -> out.println(stream.id() + ": merged " + removed + " into " + added.files());
        case EXPIRE -> out.println(stream.id() + ": " + removed + " expired");
        case DELETE, SWEEP -> {}
      }
    }
  }

  @Override
  public void close() {
    try {
      if (!Thread.currentThread().isInterrupted()) {
        printRest();
      }
    } finally {
      worker.close();
    }
  }
}
