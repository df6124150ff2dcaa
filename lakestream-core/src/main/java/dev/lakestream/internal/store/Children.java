package dev.lakestream.internal.store;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;

/** Walks over a folder of metadata records that may be too many to hold, or unreadable. */
public final class Children {
  private static final int PAGE = 256;

  private Children() {}

  /** The records directly under a path, in order, fetched as they are needed. */
  public static Iterable<MetadataStore.Entry> of(Storage storage, String parent) {
    return between(storage, Key.of(parent + "/"), Key.of(parent + "/\uffff"));
  }

  /** The same for the siblings in [from, until). */
  public static Iterable<MetadataStore.Entry> between(Storage storage, Key from, Key until) {
    Function<Key, List<MetadataStore.Entry>> fetch =
        start -> storage.retrying(() -> storage.metadata().scan(start, until, PAGE + 1));
    // A full page's last record only says where the next page starts.
    return () ->
        new Iterator<>() {
          private List<MetadataStore.Entry> page = fetch.apply(from);
          private int next;

          @Override
          public boolean hasNext() {
            if (next == PAGE && page.size() > PAGE) {
              page = fetch.apply(new Key(page.get(PAGE).key().path(), from.partitionKey()));
              next = 0;
            }
            return next < page.size();
          }

          @Override
          public MetadataStore.Entry next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            return page.get(next++);
          }
        };
  }
}
