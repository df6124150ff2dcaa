package dev.lakestream.internal.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.testing.servers.FaultyHttpProxy.Reply;
import dev.lakestream.testing.servers.FaultyHttpProxy.Request;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class S3BadInputTest extends ProxiedStoreTest {
  @ParameterizedTest
  @CsvSource({
    "s3.secret-key, hush",
    "client.regoin, us-east-1",
    "s3.endpoint, localhost:9000",
    "s3.endpoint, http://me:hush@localhost",
    "s3.endpoint, http://me:hush @localhost",
    "s3.path-style-access, yes",
    "s3.access-key-id, me",
    "s3.secret-access-key, hush",
    "s3.session-token, hush",
    "client.region, us east",
    "client.assume-role.arn, ' '",
    "client.assume-role.external-id, hush",
    "s3.sse.type, custom",
    "s3.sse.key, hush",
    "s3.multipart.part-size-bytes, 1024",
    "s3.retry.num-retries, -1",
    "s3.retry.min-wait-ms, 20000"
  })
  void refusesAnOptionByName(String key, String value) {
    assertFails(Kind.INVALID, "'" + key + "'", () -> S3Options.check(Map.of(key, value)));
  }

  @Test
  void refusesTwoRegions() {
    assertFails(Kind.INVALID, "'s3.region'", () -> open("s3.region", "another-1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3://", "s3:/b", "s3://me:hush@b/x", "s3://b/x//y", "s3://b/../x"})
  void refusesAnAddress(String address) {
    assertFails(Kind.INVALID, "'warehouse'", () -> S3Location.parse(address).uri(""));
  }

  @ParameterizedTest
  @CsvSource({"s3://b, s3://b", "s3a://b/, s3://b", "S3A://b/x y/%41/, s3://b/x y/%41"})
  void spellsAnAddressOneWay(String address, String root) {
    assertThat(S3Location.parse(address).uri("")).isEqualTo(root);
  }

  @Test
  void keepsTheSlashThatStartsAnUrsaPrefix() {
    String bucket = URI.create(warehouseUri).getHost();
    warehouseUri = "s3://" + bucket + "//tmp/ursa-data";
    // SeaweedFS would merge the slashes, where S3 does not.
    proxy.intercept(request -> Reply.error(404, "NoSuchKey"));
    try (ObjectStore store = open()) {
      assertFails(Kind.NOT_FOUND, warehouseUri + "/2026/x", () -> store.get("2026/x"));
    }
    assertThat(requests("GET"))
        .last()
        .extracting(request -> URLDecoder.decode(request.target(), UTF_8))
        .isEqualTo("/" + bucket + "//tmp/ursa-data/2026/x");
  }

  @Test
  void refusesAKeyThatLeavesTheWarehouse() {
    try (ObjectStore store = open()) {
      assertFails(Kind.INVALID, "../x", () -> store.get("../x"));
    }
  }

  @Test
  void opensWithOneRead() {
    open().close();
    assertThat(proxy.requests()).extracting(Request::method).containsExactly("GET");
  }

  @Test
  void namesWrongCredentialsAndAMissingBucketWithoutWaiting() {
    assertFails(Kind.INVALID, "'s3.secret-access-key'", () -> open("s3.secret-access-key", "hush"));
    assertFails(Kind.INVALID, "'s3.access-key-id'", () -> open("s3.access-key-id", "nobody"));
    warehouseUri = "s3://lakestream-no-such-bucket/x";
    assertFails(Kind.INVALID, "bucket in option 'warehouse'", this::open);
    assertThat(pausedMillis).hasValue(0);
  }

  @ParameterizedTest
  @CsvSource({
    "301, PermanentRedirect, 'client.region'' is the bucket'",
    "400, AuthorizationHeaderMalformed, 'client.region'' is the bucket'",
    "403, AccessDenied, s3:ListBucket",
    "404, '', s3.endpoint",
    "200, '', s3.endpoint"
  })
  void namesTheOptionBehindAnAnswer(int status, String code, String hint) {
    proxy.intercept(r -> code.isEmpty() ? new Reply(status, "Welcome") : Reply.error(status, code));
    assertFails(Kind.INVALID, hint, this::open);
  }

  @Test
  void givesUpSoonOnAnEndpointWhereNothingListens() throws IOException {
    proxy.close();
    assertFails(Kind.UNAVAILABLE, "'s3.endpoint'", this::open);
    assertThat(pausedMillis).hasValueLessThan(1000);
  }
}
