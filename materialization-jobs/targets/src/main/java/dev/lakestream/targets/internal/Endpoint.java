package dev.lakestream.targets.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.materialize.spi.Copy;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The HTTP server that a connection names. */
public final class Endpoint {
  private static final Set<String> KEYS = Set.of("url", "user", "password");
  private static final Duration REQUEST_LIMIT = Duration.ofMinutes(2);
  private static final int SHOWN_CHARACTERS = 600;

  private final HttpClient client;
  private final String url;
  private final @Nullable String authorization;

  /** A server's answer, whatever its status. */
  public record Answer(int status, String body) {
    public boolean isOk() {
      return status / 100 == 2;
    }
  }

  public Endpoint(HttpClient client, Copy copy) throws IOException {
    Map<String, String> options = copy.connection();
    String prefix = "connection." + copy.connectionName() + ".";
    for (String key : options.keySet()) {
      if (!KEYS.contains(key)) {
        throw new IOException(
            "Unknown option '" + prefix + key + "'. Remove it, or use url, user or password.");
      }
    }
    String given = options.getOrDefault("url", "");
    if (!given.matches("(?i)https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?")) {
      throw new IOException(
          "Set '"
              + prefix
              + "url' in the job's --copies file, to an address such as https://host:port. A user and a password have options of their own.");
    }
    if (options.containsKey("password") && !options.containsKey("user")) {
      throw new IOException(
          "Option '" + prefix + "password' needs a user. Set '" + prefix + "user'.");
    }
    this.client = client;
    this.url = given.replaceFirst("/+$", "");
    this.authorization =
        options.containsKey("user")
            ? "Basic "
                + Base64.getEncoder()
                    .encodeToString(
                        (options.get("user") + ":" + options.getOrDefault("password", ""))
                            .getBytes(UTF_8))
            : null;
  }

  /** It follows no redirect, which could take the credentials elsewhere. */
  public static HttpClient newClient() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .connectTimeout(Duration.ofSeconds(10))
        .build();
  }

  /** {@code path} starts with a slash, and is encoded already. */
  public Answer send(String method, String path, String contentType, byte[] body)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(REQUEST_LIMIT)
            .header("Content-Type", contentType)
            .method(
                method,
                body.length == 0
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(body));
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    try {
      HttpResponse<String> response =
          client.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
      return new Answer(response.statusCode(), response.body());
    } catch (InterruptedException e) {
      throw interrupted();
    } catch (IOException e) {
      throw new IOException(
          "Cannot reach " + url + ": " + e + ". Check the server, and the connection's url.", e);
    }
  }

  /** The failure to throw for an answer. */
  public IOException refusal(String action, Answer answer) {
    String said = answer.body().strip();
    return new IOException(
        String.format(
            Locale.ROOT,
            "Cannot %s: %s answered %d. %s",
            action,
            url,
            answer.status(),
            answer.status() == 401
                ? "Check the connection's user and password."
                : said.substring(0, Math.min(said.length(), SHOWN_CHARACTERS))));
  }

  public static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("The job is closing");
  }

  @Override
  public String toString() {
    return url;
  }
}
