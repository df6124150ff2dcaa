package dev.lakestream.internal.log;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.store.Children;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A key of a log's index, with the record under it if that can be read. It lets a check or a repair
 * get past damage that stops every reader.
 */
public record IndexSlot(IndexKey key, long version, @Nullable IndexRecord record) {
  /** Visits each slot that ends above the offset, up to where the log ends when the walk begins. */
  public static void forEach(
      Storage storage, LogRef log, long offset, Consumer<IndexSlot> visitor) {
    Key from = new IndexKey(log.logId(), offset, Long.MAX_VALUE).toKey();
    Key until = new IndexKey(log.logId(), Long.MAX_VALUE, Long.MAX_VALUE).toKey();
    long end = fetchEndOffset(storage, log);
    for (MetadataStore.Entry entry : Children.between(storage, from, until)) {
      IndexSlot slot = of(log, entry);
      visitor.accept(slot);
      if (slot.key().endOffset() >= end) {
        return;
      }
    }
  }

  /** The offset that the next append will get. */
  public static long fetchEndOffset(Storage storage, LogRef log) {
    Key last = new IndexKey(log.logId(), Long.MAX_VALUE, Long.MAX_VALUE).toKey();
    return storage
        .retrying(() -> storage.metadata().floor(last))
        .filter(entry -> IndexKey.belongsTo(entry.key(), log.logId()))
        .map(entry -> IndexKey.parse(entry.key()).endOffset())
        .orElse(0L);
  }

  /** The first slot that ends above the offset. */
  public static Optional<IndexSlot> find(Storage storage, LogRef log, long offset) {
    Key before = new IndexKey(log.logId(), offset, Long.MAX_VALUE).toKey();
    return storage
        .retrying(() -> storage.metadata().higher(before))
        .filter(entry -> IndexKey.belongsTo(entry.key(), log.logId()))
        .map(entry -> of(log, entry));
  }

  private static IndexSlot of(LogRef log, MetadataStore.Entry entry) {
    IndexKey key = IndexKey.parse(entry.key());
    try {
      return new IndexSlot(key, entry.version(), IndexRecord.parse(log, entry));
    } catch (LakestreamException e) {
      if (e.kind() != CORRUPT) {
        throw e;
      }
      return new IndexSlot(key, entry.version(), null);
    }
  }
}
