package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.testing.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.lakestream.Lakestream;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.StubRegistry.Reference;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class RegistryConnectionTest {
  private static final String SECRET = "hunter2";

  private final StubRegistry registry = new StubRegistry();
  @TempDir Path folder;
  private int streams;

  @BeforeEach
  void register() {
    registry.registerAvro("v", RegistryTest.ID);
  }

  @AfterEach
  void close() {
    registry.close();
  }

  /** Creates a stream with those registry options, given as key, value, key, value. */
  private void create(String... options) {
    Map<String, String> all = new HashMap<>(Map.of("warehouse", folder.resolve("w").toString()));
    for (int i = 0; i < options.length; i += 2) {
      all.put("schema-registry." + options[i], options[i + 1]);
    }
    try (StreamCatalog catalog = Lakestream.open(all)) {
      StreamId id = StreamId.parse("s" + streams++);
      catalog.createStream(id, "", Map.of("subject", "v", "table.formats", "none"));
      assertThat(catalog.loadStream(id).options()).containsEntry("format", "avro");
    }
  }

  private void assertRefused(LakestreamException.Kind kind, String cause, String... options) {
    LakestreamException failure = assertThrows(LakestreamException.class, () -> create(options));
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).contains(cause).doesNotContain(SECRET);
    assertThat(failure.kind()).isEqualTo(kind);
  }

  private String urlWith(String credentials) {
    return registry.url().replace("//", "//" + credentials + "@");
  }

  @Test
  void basicCredentialsComeFromOptionsOrTheUrlAndAreNeverShownOrStored() throws IOException {
    registry.requireAuthorization(
        "Basic " + Base64.getEncoder().encodeToString(("me:" + SECRET + "+/@").getBytes(UTF_8)));
    Path url = Files.writeString(folder.resolve("url"), urlWith("me:" + SECRET + "+%2F%40") + "/");

    create("url", registry.url(), "user", "me", "password", SECRET + "+/@");
    create("url", "${file:" + url + "}");

    assertRefused(UNAVAILABLE, "'schema-registry.password'", "url", urlWith("me:" + SECRET));
    assertThat(new String(Files.readAllBytes(folder.resolve("w/metadata.db")), UTF_8))
        .contains("checkedUntil")
        .doesNotContain(SECRET);
  }

  @Test
  void aBearerTokenMayBeGivenByReference() throws IOException {
    registry.requireAuthorization("Bearer abc");
    Path token = Files.writeString(folder.resolve("token"), "abc\n");

    create("url", registry.url(), "token", "${file:" + token + "}");

    assertRefused(UNAVAILABLE, "refuses access", "url", registry.url(), "token", SECRET);
  }

  @Test
  void badOptionsAreNamedWithoutTheirValues() {
    String url = registry.url();
    assertRefused(INVALID, "'schema-registry.url'");
    assertRefused(INVALID, "no effect", "token", SECRET);
    assertRefused(INVALID, "'schema-registry.pasword'", "url", url, "pasword", SECRET);
    assertRefused(INVALID, "go together", "url", url, "password", SECRET);
    assertRefused(INVALID, "two sets", "url", urlWith("me:" + SECRET), "token", SECRET);
    assertRefused(INVALID, "no token has", "url", url, "token", SECRET + "\n" + SECRET);
    assertRefused(INVALID, "percent-encode", "url", urlWith("me:" + SECRET + " x"));
    assertRefused(INVALID, "percent-encode", "url", urlWith("me:" + SECRET + "/x"));
    assertRefused(INVALID, "one address", "url", url + "," + url);
  }

  @Test
  void aRefusedOrSilentConnectionIsUnavailable() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (Socket notListening = new Socket();
        ServerSocket silent = new ServerSocket(0, 1, loopback)) {
      notListening.bind(new InetSocketAddress(loopback, 0));
      String start = "http://me:" + SECRET + "@127.0.0.1:";

      assertRefused(UNAVAILABLE, "Cannot reach", "url", start + notListening.getLocalPort());
      assertRefused(
          UNAVAILABLE, "timed out", "url", start + silent.getLocalPort(), "timeout", "50 ms");
    }
  }

  @Test
  void referencesAreBoundedAndASchemaIsFetchedOnce() {
    SchemaRegistry client = RegistryClient.of(Map.of("schema-registry.url", registry.url()));
    int cycle = registry.register("cycle", "JSON", "{}", new Reference("self", "cycle", 1));
    int many =
        registry.register(
            "many",
            "JSON",
            "{}",
            IntStream.range(0, 201)
                .mapToObj(n -> new Reference("r" + n, "v", 1))
                .toArray(Reference[]::new));

    assertThat(client.schema("cycle", cycle).references()).hasSize(1);
    assertFails(INVALID, () -> client.schema("many", many), "more than 200");
    registry.failWith(503);
    assertThat(client.schema("cycle", cycle).text()).isEqualTo("{}");
  }
}
