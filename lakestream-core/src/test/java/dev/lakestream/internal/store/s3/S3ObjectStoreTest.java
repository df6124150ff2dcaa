package dev.lakestream.internal.store.s3;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.ObjectStoreContract;
import dev.lakestream.testing.servers.S3Server;
import org.junit.jupiter.api.BeforeAll;

class S3ObjectStoreTest extends ObjectStoreContract {
  private static S3Server server;

  @BeforeAll
  static void findServer() {
    server = S3Server.shared();
  }

  @Override
  protected ObjectStore openEmptyStore() {
    return S3ObjectStore.open(server.newWarehouse(), server.options());
  }
}
