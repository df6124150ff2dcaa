package dev.lakestream.gcs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.cloud.CloudStoreContract;
import dev.lakestream.internal.store.cloud.StoreInAnotherJvm;
import dev.lakestream.testing.servers.FaultyHttpProxy.Reply;
import dev.lakestream.testing.servers.FaultyHttpProxy.Request;
import dev.lakestream.testing.servers.GcsServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GcsStoreIT extends CloudStoreContract {
  GcsStoreIT() throws IOException {
    super(GcsServer.shared(), "gcs.channel.write.chunk-size-bytes");
  }

  @Override
  protected boolean isPart(Request request) {
    return range(request).matches("bytes \\d.*");
  }

  @Test
  void asksWhatHasArrivedAfterALostReplyAndSendsOnlyTheRest() {
    proxy.loseRepliesWhen(once(request -> range(request).startsWith("bytes " + PART + "-")));
    // The emulator would take this question for the end of the upload.
    Predicate<Request> question = request -> range(request).equals("bytes */*");
    String arrived = "Range: bytes=0-" + (2 * PART - 1) + "\r\n";
    proxy.intercept(request -> question.test(request) ? new Reply(308, arrived, "") : null);

    try (ObjectStore parted = openWithSmallParts()) {
      parted.put("a", random(3 * PART + 1));
    }

    assertThat(store.get("a")).isEqualTo(random(3 * PART + 1));
    assertThat(proxy.requests())
        .anyMatch(question)
        .anyMatch(request -> request.headers().containsKey("x-goog-hash"));
  }

  @Test
  void showsNeitherTheTokenNorTheSessionOfAnUpload() {
    String careless = "{\"error\":{\"code\":401,\"message\":\"Bad " + GcsServer.TOKEN + "\"}}";
    try (ObjectStore parted = openWithSmallParts()) {
      proxy.intercept(request -> isPart(request) ? new Reply(410, "") : null);
      assertFailsWithout("upload_id", "Try again", () -> parted.put("a", random(2 * PART)));
    }
    proxy.intercept(request -> new Reply(401, "Content-Type: application/json\r\n", careless));
    assertFailsWithout(GcsServer.TOKEN, "'gcs.oauth2.token'", () -> open(address, options()));
  }

  @Test
  void sendsTheTokenThatIsGivenOrNone() {
    assertThat(lastAuthorization()).isEqualTo("Bearer " + GcsServer.TOKEN);

    open(address, Map.of("gcs.service.host", proxy.endpoint(), "gcs.no-auth", "true")).close();
    assertThat(lastAuthorization()).isNull();
  }

  @Test
  void signsInWithTheKeyFileThatTheEnvironmentNames(@TempDir Path home) throws Exception {
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    String keyFile =
        """
        {"type": "service_account", "client_id": "1", "client_email": "robot@example.invalid",
         "private_key_id": "1", "token_uri": "%s/token",
         "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n"}
        """
            .formatted(proxy.endpoint(), Base64.getEncoder().encodeToString(key));

    // The emulator is no token server, so it refuses.
    assertThat(openWithKeyFile(home, keyFile)).contains("no token", "the default credentials");

    Reply token = new Reply(200, "{\"access_token\": \"robot\", \"expires_in\": 3600}");
    proxy.intercept(request -> request.target().equals("/token") ? token : null);
    assertThat(openWithKeyFile(home, keyFile)).contains("Wrote to " + address);
    assertThat(lastAuthorization()).isEqualTo("Bearer robot");

    assertThat(openWithKeyFile(home, "hush"))
        .contains("GOOGLE_APPLICATION_CREDENTIALS")
        .doesNotContain("hush");
  }

  private String openWithKeyFile(Path home, String content) throws IOException {
    Path file = Files.writeString(home.resolve("key.json"), content);
    return StoreInAnotherJvm.open(
        home,
        Map.of("GOOGLE_APPLICATION_CREDENTIALS", file.toString(), "NO_GCE_CHECK", "true"),
        List.of(),
        address,
        "gcs.service.host=" + proxy.endpoint(),
        "gcs.project-id=test");
  }

  private String lastAuthorization() {
    return proxy.requests().get(proxy.requests().size() - 1).headers().get("authorization");
  }

  private static String range(Request request) {
    return request.headers().getOrDefault("content-range", "");
  }
}
