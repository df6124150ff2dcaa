package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;

/**
 * The stored form of our own records: a JSON object of a Java record's components, and a format
 * version. The names of those components are therefore part of the storage format.
 */
public final class StoredJson {
  private static final int FORMAT_VERSION = 1;
  private static final String VERSION_FIELD = "formatVersion";
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
          .build();

  private StoredJson() {}

  public static byte[] write(Record value) {
    return write(value, Map.of());
  }

  static byte[] write(Record value, Map<String, String> moreFields) {
    ObjectNode json = MAPPER.createObjectNode().put(VERSION_FIELD, FORMAT_VERSION);
    moreFields.forEach(json::put);
    json.setAll(MAPPER.<ObjectNode>valueToTree(value));
    return json.toString().getBytes(UTF_8);
  }

  /** {@code source} says where the bytes are from, for errors. */
  public static <T extends Record> T read(byte[] bytes, Class<T> type, String source) {
    try {
      JsonNode json = MAPPER.readTree(bytes);
      checkVersion(json.required(VERSION_FIELD).asInt(), FORMAT_VERSION, source);
      return MAPPER.treeToValue(json, type);
    } catch (IOException | IllegalArgumentException e) {
      throw CORRUPT.error(e, "Cannot read %s: it is damaged. Restore it from a backup.", source);
    }
  }

  /** Refuses what a later release wrote. */
  public static void checkVersion(int found, int newestKnown, String source) {
    if (found > newestKnown) {
      throw INVALID.error(
          "Cannot read %s: it has format version %d, and this release reads up to %d. Upgrade Lakestream.",
          source, found, newestKnown);
    }
  }
}
