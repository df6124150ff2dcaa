package dev.lakestream.azure;

import static dev.lakestream.testing.servers.AzuriteServer.ENDPOINT_KEY;
import static dev.lakestream.testing.servers.AzuriteServer.HOST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.lakestream.internal.store.cloud.StoreInAnotherJvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tokens need TLS, so these run against a stub: an identity's endpoint and an empty container. */
class AzureTokensIT {
  private static final String TOKEN = "token-of-the-tests";
  private static final String PASSWORD = "testing";
  private static final String ADDRESS = "abfss://lake@" + HOST;

  @TempDir static Path home;
  private static HttpsServer stub;

  @BeforeAll
  static void startStub() throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String arguments =
        "-genkeypair -keyalg EC -dname CN=stub -ext san=ip:127.0.0.1 -keystore keys -storepass ";
    List<String> command =
        Stream.concat(Stream.of(keytool), Stream.of((arguments + PASSWORD).split(" "))).toList();
    assertThat(new ProcessBuilder(command).directory(home.toFile()).start().waitFor()).isZero();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(home.resolve("keys").toFile(), PASSWORD.toCharArray()),
        PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);

    stub = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    stub.setHttpsConfigurator(new HttpsConfigurator(tls));
    stub.createContext(
        "/identity",
        exchange ->
            answer(
                exchange,
                200,
                "application/json",
                "{\"access_token\":\"" + TOKEN + "\",\"expires_on\":\"4102444800\"}"));
    stub.createContext("/tests", AzureTokensIT::answerAsAContainer);
    stub.start();
  }

  @AfterAll
  static void stopStub() {
    stub.stop(0);
  }

  @Test
  void theDefaultChainSignsInAsAManagedIdentity() throws IOException {
    Map<String, String> appService =
        Map.of(
            "AZURE_TOKEN_CREDENTIALS", "ManagedIdentityCredential",
            "IDENTITY_ENDPOINT", origin() + "/identity",
            "IDENTITY_HEADER", "unused");

    assertThat(open(appService)).contains("Wrote to " + ADDRESS).doesNotContain(TOKEN);
  }

  @Test
  void saysWhatToSetWhenTheChainFindsNothing() throws IOException {
    assertThat(open(Map.of("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")))
        .contains("Found no usable Azure credentials", "adls.sas-token.HOST");
  }

  @Test
  void sendsATokenThatIsGivenAndLogsNoWarning() throws IOException {
    assertThat(open(Map.of(), "adls.token=" + TOKEN))
        .contains("Wrote to " + ADDRESS)
        .doesNotContain(TOKEN, "WARN");
  }

  private static String open(Map<String, String> variables, String... options) throws IOException {
    return StoreInAnotherJvm.open(
        home,
        variables,
        List.of(
            "-Djavax.net.ssl.trustStore=" + home.resolve("keys"),
            "-Djavax.net.ssl.trustStorePassword=" + PASSWORD),
        Stream.concat(
                Stream.of(ADDRESS, ENDPOINT_KEY + "=" + origin() + "/tests"), Stream.of(options))
            .toArray(String[]::new));
  }

  private static String origin() {
    return "https://127.0.0.1:" + stub.getAddress().getPort();
  }

  private static void answerAsAContainer(HttpExchange exchange) throws IOException {
    boolean known =
        ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"));
    int granted = exchange.getRequestMethod().equals("PUT") ? 201 : 200;
    exchange.getResponseHeaders().set("x-ms-request-server-encrypted", "true");
    answer(
        exchange,
        known ? granted : 403,
        "application/xml",
        "<EnumerationResults><Blobs/></EnumerationResults>");
  }

  private static void answer(HttpExchange exchange, int status, String type, String body)
      throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", type);
      exchange.sendResponseHeaders(status, body.length());
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }
}
