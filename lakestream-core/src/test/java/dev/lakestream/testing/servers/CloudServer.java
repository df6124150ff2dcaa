package dev.lakestream.testing.servers;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** The emulator of a cloud's object store, on loopback, with one bucket. */
public abstract class CloudServer {
  public static final String BUCKET = "earth";

  final int port = TestServers.freePorts(1).get(0);

  /** The address of a bucket or container. */
  public abstract String addressOf(String bucket);

  /** The catalog options that reach this server at this scheme, host and port. */
  public abstract Map<String, String> options(String origin);

  public final Map<String, String> options() {
    return options(origin());
  }

  /** An address with nothing under it. */
  public final String newWarehouse() {
    return addressOf(BUCKET) + "/" + UUID.randomUUID();
  }

  public final String origin() {
    return "http://" + TestServers.LOOPBACK + ":" + port;
  }

  static Path program(String installedAs, String name) {
    return TestServers.findProgram(installedAs, name)
        .orElseThrow(
            () -> TestServers.unavailable(name, "Run .ci/install-servers " + installedAs + "."));
  }

  /** Whether the server listens, and grants the request. */
  final boolean grants(String method, String path, String body, String... headers)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(origin() + path))
            .version(HttpClient.Version.HTTP_1_1)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .headers(headers)
            .build();
    return TestServers.isListening(port)
        && HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode()
            < 300;
  }
}
