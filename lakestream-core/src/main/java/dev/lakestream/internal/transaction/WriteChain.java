package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Optional;

/**
 * {@link LeasedWrite}s to one stream, each of which commits only directly after the one that its
 * writer last saw. A note, such as a position in some source, is decided together with the records.
 * So any number of processes may extend a chain, and none needs state of its own.
 */
public final class WriteChain {
  /** What the first write follows. */
  public static final long NO_EPOCH = -1;

  private static final String WRITER_PREFIX = "chain/";

  private final Storage storage;
  private final Streams streams;
  private final StreamRef stream;
  private final String name;
  private final WriterRecords writers;
  private final Receipts receipts;

  /** {@code name} tells it from the stream's other chains, and has no slash. */
  public WriteChain(Storage storage, Streams streams, StreamRef stream, String name) {
    this.storage = storage;
    this.streams = streams;
    this.stream = stream;
    this.name = name;
    this.writers = new WriterRecords(storage, streams);
    this.receipts = new Receipts(storage);
  }

  static boolean isChain(String writerKey) {
    return writerKey.startsWith(WriterRecords.keyOfNamed(WRITER_PREFIX));
  }

  /**
   * Finishes the last write if need be, and otherwise only reads. If the answer is stale, a write
   * that follows it is not committed.
   */
  public Optional<Receipt> fetchLast() {
    String key = WriterRecords.keyOfNamed(writer());
    WriterState state = writers.fetch(key);
    if (state.unfinished() != null) {
      writers.finish(key, state.unfinished().write());
    }
    return fetchFrom(state.epoch());
  }

  public LeasedWrite begin() {
    return LeasedWrite.begin(storage, streams, writer(), List.of(stream), LeasedWrite.RENEW_EVERY);
  }

  /**
   * Commits the write, unless another has followed that epoch or it has lost its lease.
   *
   * @param output may have no records
   * @return the chain's last receipt, whoever wrote it
   */
  public Optional<Receipt> commit(
      LeasedWrite write, long lastEpoch, StagedOutput output, String note) {
    // Epochs have no gaps, so the next one can be decided only while the last is the newest.
    long epoch = lastEpoch + 1;
    try {
      write.commit(epoch, List.of(output), new Receipts.Link(name, epoch, note));
      return fetchFrom(epoch);
    } catch (LakestreamException e) {
      if (e.kind() != DATA_LOSS) {
        throw e;
      }
      write.abort(List::of);
      return fetchLast();
    }
  }

  private Optional<Receipt> fetchFrom(long epoch) {
    Optional<Receipt> found =
        storage.insist(
            () -> storage.retrying(() -> receipts.find(stream, name)),
            receipt -> epochOf(receipt) >= epoch);
    if (epochOf(found) >= epoch) {
      return found;
    }
    // Fails if the stream was dropped, which leaves no receipt.
    streams.load(stream);
    throw CORRUPT.error(
        "Cannot go on writing to stream %s: write %d of '%s' was decided, but has no receipt. Probably abort_staging gave it up. Drop the stream and write it again.",
        stream.id(), epoch, name);
  }

  private static long epochOf(Optional<Receipt> receipt) {
    return receipt.map(Receipt::epoch).orElse(NO_EPOCH);
  }

  private String writer() {
    return WRITER_PREFIX + stream.incarnation() + "/" + name;
  }
}
