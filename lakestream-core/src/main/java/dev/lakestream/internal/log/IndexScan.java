package dev.lakestream.internal.log;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.function.Consumer;

/**
 * Walks over every record of a log's index, even those that a half-applied change has covered. Each
 * call goes on where the last one ended.
 */
public final class IndexScan {
  private static final int PAGE = 1024;

  private final Storage storage;
  private final LogRef log;
  private long scanned;

  /** Starts with the first record that ends above the offset. */
  public IndexScan(Storage storage, LogRef log, long offset) {
    this.storage = storage;
    this.log = log;
    this.scanned = offset;
  }

  /** Goes to the log's end, as a read that may be stale shows it. */
  public void advance(Consumer<IndexRecord> visitor) {
    List<MetadataStore.Entry> page;
    do {
      page =
          storage.retrying(
              () -> storage.metadata().scan(after(scanned), after(LogIndex.UNBOUNDED), PAGE));
      visit(page, visitor);
    } while (page.size() == PAGE);
  }

  /**
   * Goes to the end that the log has now. A probe is written just behind the log's keys, and only a
   * scan that shows it counts.
   */
  public void advanceToProvenEnd(Consumer<IndexRecord> visitor) {
    visit(storage.retrying(this::fetchRestWithProbe), visitor);
  }

  private List<MetadataStore.Entry> fetchRestWithProbe() {
    Key sequence = IndexKey.sequence(log.logId());
    Key key = new Key(sequence.path() + ".probe", sequence.partitionKey());
    Key end = new Key(key.path() + "~", key.partitionKey());
    long version = storage.metadata().put(key, new byte[0]).version();
    List<MetadataStore.Entry> rest =
        storage.metadata().scan(after(scanned), end, Integer.MAX_VALUE);
    storage.metadata().deleteIf(key, version);
    if (rest.stream().noneMatch(entry -> entry.key().equals(key) && entry.version() == version)) {
      throw LakestreamException.Kind.UNAVAILABLE.error(
          "Cannot tell where %s ends: the metadata store keeps giving old answers. Try again.",
          log);
    }
    return rest.subList(0, rest.size() - 1);
  }

  private void visit(List<MetadataStore.Entry> entries, Consumer<IndexRecord> visitor) {
    for (MetadataStore.Entry entry : entries) {
      IndexRecord record = IndexRecord.parse(log, entry);
      visitor.accept(record);
      scanned = record.endOffset();
    }
  }

  private Key after(long offset) {
    return new IndexKey(log.logId(), offset, Long.MAX_VALUE).toKey();
  }
}
