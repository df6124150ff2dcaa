package dev.lakestream.internal.store.oxia;

import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStoreContract;
import dev.lakestream.testing.servers.oxia.KeyOrder;
import dev.lakestream.testing.servers.oxia.OxiaStandIn;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;

/** The contract on a server that sorts keys as Oxia's older releases do. */
class OlderKeyOrderTest extends MetadataStoreContract {
  @AutoClose private final OxiaStandIn server = new OxiaStandIn(KeyOrder.BY_SEGMENT);

  @Override
  protected MetadataStore openEmptyStore() {
    return OxiaMetadataStore.open("metadata", server.newNamespace(), Map.of());
  }
}
