package dev.lakestream.internal.store.oxia;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore.Entry;
import io.oxia.client.api.GetResult;
import io.oxia.client.api.RangeScanConsumer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Collects the first siblings of a range scan. One shard answers in order, so its stream is cut at
 * the limit; the answers of several arrive mixed, and are sorted at the end.
 */
final class SiblingScan implements RangeScanConsumer {
  /** The order of siblings in each of Oxia's key orders. */
  static final Comparator<Key> ORDER =
      Comparator.comparing(key -> key.name().getBytes(UTF_8), Arrays::compareUnsigned);

  final CompletableFuture<List<Entry>> result = new CompletableFuture<>();

  private final Key from;
  private final int limit;
  // The client calls one method at a time, under a lock.
  private final List<Entry> found = new ArrayList<>();

  SiblingScan(Key from, int limit) {
    this.from = from;
    this.limit = limit;
  }

  /** The record, if it is a sibling of the key. */
  static Optional<Entry> sibling(Key asked, GetResult record) {
    Key key = new Key(record.key(), asked.partitionKey());
    return key.parent().equals(asked.parent())
        ? Optional.of(OxiaMetadataStore.entry(key, record.value(), record.version()))
        : Optional.empty();
  }

  @Override
  public boolean onNext(GetResult record) {
    sibling(from, record).ifPresent(found::add);
    return from.partitionKey() == null || found.size() < limit;
  }

  @Override
  public void onError(Throwable failure) {
    result.completeExceptionally(failure);
  }

  @Override
  public void onCompleted() {
    if (from.partitionKey() == null) {
      found.sort(Comparator.comparing(Entry::key, ORDER));
    }
    result.complete(found.stream().limit(limit).toList());
  }
}
