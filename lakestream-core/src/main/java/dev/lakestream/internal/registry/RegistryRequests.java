package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.lakestream.api.LakestreamException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A registry's HTTP. Requests are rare, so each has its own connection and nothing is left to
 * close. Java 17's newer client keeps a thread that cannot be stopped.
 */
final class RegistryRequests {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_ANSWER_BYTES = 8 << 20;

  // No such subject, version or schema. Any other 404 may be a proxy's, or a wrong path's.
  private static final Set<Integer> ABSENT = Set.of(40401, 40402, 40403);

  private final RegistryOptions options;

  RegistryRequests(RegistryOptions options) {
    this.options = options;
  }

  /** Empty only if the registry itself says that there is no such thing. */
  Optional<JsonNode> get(String path) {
    HttpURLConnection connection = null;
    try {
      connection = (HttpURLConnection) URI.create(options.address + path).toURL().openConnection();
      connection.setConnectTimeout(options.timeoutMillis);
      connection.setReadTimeout(options.timeoutMillis);
      // Credentials go to the address that was given, and to no other.
      connection.setInstanceFollowRedirects(false);
      connection.setRequestProperty("Connection", "close");
      connection.setRequestProperty(
          "Accept", "application/vnd.schemaregistry.v1+json, application/json");
      if (options.authorization != null) {
        connection.setRequestProperty("Authorization", options.authorization);
      }
      return answer(connection, path);
    } catch (IOException e) {
      throw UNAVAILABLE.error(
          e,
          "Cannot reach the schema registry at %s: %s. Try again, or check option '%s'.",
          options.address,
          e,
          RegistryOptions.URL);
    } finally {
      if (connection != null) {
        connection.disconnect();
      }
    }
  }

  private Optional<JsonNode> answer(HttpURLConnection connection, String path) throws IOException {
    int status = connection.getResponseCode();
    if (status == HttpURLConnection.HTTP_OK) {
      return Optional.of(parse(connection.getInputStream()));
    }
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED
        || status == HttpURLConnection.HTTP_FORBIDDEN) {
      throw UNAVAILABLE.error(
          "The schema registry at %s refuses access to %s (HTTP %d). Check options '%s' and '%s', or '%s', and that they may read the subject.",
          options.address,
          path,
          status,
          RegistryOptions.USER,
          RegistryOptions.PASSWORD,
          RegistryOptions.TOKEN);
    }
    if (status == HttpURLConnection.HTTP_NOT_FOUND
        && ABSENT.contains(parse(connection.getErrorStream()).path("error_code").asInt())) {
      return Optional.empty();
    }
    throw unexpected(path, "HTTP " + status);
  }

  /** Errors never quote an answer, which may repeat the request's credentials. */
  private static JsonNode parse(@Nullable InputStream body) throws IOException {
    try (body) {
      return body == null
          ? MissingNode.getInstance()
          : JSON.readTree(body.readNBytes(MAX_ANSWER_BYTES));
    } catch (JacksonException e) {
      return MissingNode.getInstance();
    }
  }

  LakestreamException unexpected(String path, String answer) {
    return UNAVAILABLE.error(
        "The schema registry at %s answers %s with %s. Try again, or check option '%s'.",
        options.address, path, answer, RegistryOptions.URL);
  }
}
