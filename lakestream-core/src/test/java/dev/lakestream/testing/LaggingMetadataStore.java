package dev.lakestream.testing;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Answers the first few reads of keys whose paths hold some text as if they did not exist yet. */
public final class LaggingMetadataStore extends ForwardingMetadataStore {
  private final String pathPart;
  private final AtomicInteger staleReadsLeft;

  public LaggingMetadataStore(MetadataStore delegate, String pathPart, int staleReads) {
    super(delegate);
    this.pathPart = pathPart;
    this.staleReadsLeft = new AtomicInteger(staleReads);
  }

  @Override
  public Optional<Entry> get(Key key) {
    return key.path().contains(pathPart) && staleReadsLeft.getAndDecrement() > 0
        ? Optional.empty()
        : super.get(key);
  }
}
