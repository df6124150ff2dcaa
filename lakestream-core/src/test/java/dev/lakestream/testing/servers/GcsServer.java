package dev.lakestream.testing.servers;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** fake-gcs-server, which takes any credentials. */
public final class GcsServer extends CloudServer {
  public static final String TOKEN = "ya29.token-of-the-tests";

  private static GcsServer shared;

  private GcsServer() {
    Path program = program("gcs", "fake-gcs-server");
    TestServers.start(
        data ->
            List.of(
                program.toString(),
                "-backend=memory",
                "-scheme=http",
                "-log-level=error",
                "-host=" + LOOPBACK,
                "-port=" + port,
                "-public-host=" + LOOPBACK + ":" + port),
        Map.of(),
        () ->
            grants(
                "POST",
                "/storage/v1/b",
                "{\"name\":\"" + BUCKET + "\"}",
                "Content-Type",
                "application/json"));
  }

  /** The one server of this JVM, which stops when the JVM does. */
  public static synchronized GcsServer shared() {
    if (shared == null) {
      shared = new GcsServer();
    }
    return shared;
  }

  @Override
  public String addressOf(String bucket) {
    return "gs://" + bucket;
  }

  @Override
  public Map<String, String> options(String origin) {
    return Map.of("gcs.service.host", origin, "gcs.project-id", "test", "gcs.oauth2.token", TOKEN);
  }
}
