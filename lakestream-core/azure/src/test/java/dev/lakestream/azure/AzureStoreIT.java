package dev.lakestream.azure;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.testing.servers.AzuriteServer.ACCOUNT;
import static dev.lakestream.testing.servers.AzuriteServer.ENDPOINT_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.cloud.CloudStoreContract;
import dev.lakestream.internal.store.cloud.StoreInAnotherJvm;
import dev.lakestream.testing.servers.AzuriteServer;
import dev.lakestream.testing.servers.FaultyHttpProxy.Reply;
import dev.lakestream.testing.servers.FaultyHttpProxy.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AzureStoreIT extends CloudStoreContract {
  private static final String SAS_KEY = "adls.sas-token." + AzuriteServer.HOST;

  AzureStoreIT() throws IOException {
    super(AzuriteServer.shared(), "adls.write.block-size-bytes");
  }

  @Override
  protected boolean isPart(Request request) {
    return request.target().contains("blockid=");
  }

  @Test
  void repeatsABlockAndTheCommitWhoseRepliesAreLost() {
    Predicate<Request> commit = request -> request.target().contains("comp=blocklist");
    proxy.loseRepliesWhen(once(this::isPart).or(once(commit)));

    try (ObjectStore parted = openWithSmallParts()) {
      parted.put("a", random(2 * PART));
    }

    assertThat(store.get("a")).isEqualTo(random(2 * PART));
    assertThat(proxy.requests()).filteredOn(this::isPart).hasSize(3);
    assertThat(proxy.requests()).filteredOn(commit).hasSize(2);
  }

  @Test
  void sendsAChecksumWithEachBody() {
    try (ObjectStore parted = openWithSmallParts()) {
      parted.put("small", random(1));
      parted.put("large", random(PART + 1));
    }
    assertThat(proxy.requests())
        .filteredOn(request -> request.headers().containsKey("content-md5"))
        .hasSize(3);
  }

  @Test
  void takesNoDirectoryForAnObject() throws Exception {
    String folder = address.substring(address.lastIndexOf('/') + 1);
    assertThat(AzuriteServer.shared().putDirectory(folder + "/a")).isTrue();
    store.put("a/b", random(1));

    assertThat(keys("")).containsExactly("a/b");
    assertThat(store.findSize("a")).isEmpty();
    assertFails(NOT_FOUND, "/a", () -> store.get("a"));
    assertFails(NOT_FOUND, "/a", () -> store.get("a", 0, 1));
  }

  @Test
  void namesTheOptionOfAWrongKey() {
    Map<String, String> options = options();
    options.put("adls.auth.shared-key.account.key", "hush");

    assertFailsWithout("hush", "'adls.auth.shared-key.account.key'", () -> open(address, options));
  }

  @Test
  void doesWhatASasTokenAllows() {
    try (ObjectStore writer = openWith(AzuriteServer.sasToken("rlwd"));
        ObjectStore reader = openWith("?" + AzuriteServer.sasToken("rl"))) {
      writer.put("a", random(10));
      assertThat(writer.putIfAbsent("b", random(10))).isTrue();
      assertThat(reader.get("a")).isEqualTo(random(10));
      assertFails(INVALID, SAS_KEY, () -> reader.put("a", random(1)));
      writer.delete("a");
      assertThat(reader.list("")).hasSize(1);
    }
  }

  @Test
  void neitherShowsNorLogsASasToken(@TempDir Path home) throws IOException {
    Predicate<Request> first = once(request -> true);
    proxy.intercept(request -> first.test(request) ? new Reply(500, "") : null);

    String output =
        StoreInAnotherJvm.open(
            home,
            Map.of(),
            List.of(),
            address,
            ENDPOINT_KEY + "=" + proxy.endpoint() + "/" + ACCOUNT,
            SAS_KEY + "=" + AzuriteServer.sasToken("r").replaceFirst("sig=.*", "sig=hush"));

    assertThat(output).contains("HTTP 403", SAS_KEY, "DEBUG").doesNotContain("hush");
  }

  private ObjectStore openWith(String sasToken) {
    return open(address, Map.of(ENDPOINT_KEY, proxy.endpoint() + "/" + ACCOUNT, SAS_KEY, sasToken));
  }
}
