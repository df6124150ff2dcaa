package dev.lakestream.simulation.stores;

import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStoreContract;
import java.time.InstantSource;

class MemoryMetadataTest extends MetadataStoreContract {
  @Override
  protected MetadataStore openEmptyStore() {
    return new MemoryMetadata(InstantSource.system());
  }
}
