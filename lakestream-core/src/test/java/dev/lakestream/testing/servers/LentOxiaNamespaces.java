package dev.lakestream.testing.servers;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.oxia.OxiaMetadataStore;
import io.oxia.client.api.OxiaClientBuilder;
import io.oxia.client.api.SyncOxiaClient;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The {@code oxia://} addresses, separated by commas, that the environment lends to the tests. A
 * client cannot create namespaces, so each must be empty when it is borrowed, and is emptied when
 * it is given back. Records that the tests did not write are thus never deleted.
 */
final class LentOxiaNamespaces {
  static final String VARIABLE = "LAKESTREAM_TEST_OXIA";

  private static final String LAST_NAME = Character.toString(Character.MAX_CODE_POINT);
  private static final String ABOVE_ALL_KEYS = (LAST_NAME + "/").repeat(32);
  private static final Set<String> BORROWED = new HashSet<>();

  private LentOxiaNamespaces() {}

  static boolean exist() {
    return TestServers.environment(VARIABLE).isPresent();
  }

  /** Adds to {@code stops} what gives the namespace back. */
  static synchronized String borrow(List<Runnable> stops) {
    for (String listed : TestServers.environment(VARIABLE).orElseThrow().split(",", -1)) {
      String address = listed.strip();
      if (!BORROWED.contains(address)) {
        withClient(address, client -> requireEmpty(address, client));
        BORROWED.add(address);
        stops.add(() -> giveBack(address));
        return address;
      }
    }
    throw TestServers.unavailable("free Oxia namespace", "List more in " + VARIABLE + ".");
  }

  private static void requireEmpty(String address, SyncOxiaClient client) {
    if (!parents(client).isEmpty()) {
      throw new IllegalStateException(address + " in " + VARIABLE + " must be empty");
    }
  }

  private static synchronized void giveBack(String address) {
    withClient(
        address,
        client -> parents(client).forEach(path -> client.deleteRange(path, path + LAST_NAME)));
    BORROWED.remove(address);
  }

  private static List<String> parents(SyncOxiaClient client) {
    return client.list("", ABOVE_ALL_KEYS).stream()
        .filter(path -> !path.startsWith("__oxia/"))
        .map(path -> Key.of(path).parent())
        .distinct()
        .toList();
  }

  private static void withClient(String address, Consumer<SyncOxiaClient> work) {
    // The plain client would wait for ever on a wrong address.
    OxiaMetadataStore.open(VARIABLE, address, Map.of()).close();
    URI uri = URI.create(address);
    OxiaClientBuilder builder =
        OxiaClientBuilder.create(uri.getAuthority()).namespace(uri.getPath().substring(1));
    try (SyncOxiaClient client = builder.syncClient()) {
      work.accept(client);
    } catch (Exception e) {
      throw new IllegalStateException("Cannot use " + address + ": " + e.getMessage(), e);
    }
  }
}
