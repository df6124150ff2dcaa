package dev.lakestream.internal.store.oxia;

import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStoreContract;
import dev.lakestream.testing.servers.OxiaServer;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;

class OxiaMetadataStoreTest extends MetadataStoreContract {
  @AutoClose private final OxiaServer server = OxiaServer.start();

  @Override
  protected MetadataStore openEmptyStore() {
    return OxiaMetadataStore.open("metadata", server.address(), Map.of());
  }
}
