package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.type.LogicalType;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.limit.Inflation;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of our own records: a JSON object of a Java record's components, and a format
 * version. The names of those components are therefore part of the storage format.
 *
 * <p>A metadata record has no checksum, so reading is strict: each component must be there once,
 * with its own type, and pass {@link StoredFields}. Fields that are not known are passed over.
 */
public final class StoredJson {
  public static final int FORMAT_VERSION = 1;
  private static final String VERSION_FIELD = "formatVersion";
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          // Each level of a type takes three.
                          .maxNestingDepth(4 * Limit.TYPE_DEPTH.most())
                          .maxNameLength(Limit.CATALOG_RECORD_BYTES.most())
                          .build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
              DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .withCoercionConfig(
              LogicalType.Textual,
              text ->
                  text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
          .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
          .build();

  private StoredJson() {}

  public static byte[] write(Record value) {
    return write(value, Map.of());
  }

  static byte[] write(Record value, Map<String, String> moreFields) {
    // What could not be read must not be stored.
    StoredFields.check(value);
    return encode(value, moreFields);
  }

  /** The size that a record would take, even one that is not complete. */
  public static int measure(Record value) {
    return encode(value, Map.of()).length;
  }

  private static byte[] encode(Record value, Map<String, String> moreFields) {
    ObjectNode json = MAPPER.createObjectNode().put(VERSION_FIELD, FORMAT_VERSION);
    moreFields.forEach(json::put);
    json.setAll(MAPPER.<ObjectNode>valueToTree(value));
    return json.toString().getBytes(UTF_8);
  }

  /** {@code source} says where the bytes are from, for errors. */
  public static <T extends Record> T read(byte[] bytes, Class<T> type, String source) {
    return read(() -> new ByteArrayInputStream(bytes), type, source);
  }

  /** It builds no tree, so only what the record keeps takes memory. */
  static <T extends Record> T read(Inflation.Source json, Class<T> type, String source) {
    checkVersion(findVersion(json, source), FORMAT_VERSION, source);
    try {
      T value = MAPPER.readValue(json.open(), type);
      StoredFields.check(value);
      return value;
    } catch (JsonMappingException e) {
      throw damaged(e, source, misfit(e));
    } catch (IOException e) {
      throw damaged(e, source, "it is not JSON");
    } catch (RuntimeException e) {
      throw damaged(e, source, e.getMessage());
    }
  }

  private static int findVersion(Inflation.Source json, String source) {
    try (JsonParser parser = MAPPER.createParser(json.open())) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        if (parser.nextToken() == JsonToken.VALUE_NUMBER_INT
            && parser.currentName().equals(VERSION_FIELD)
            && parser.getIntValue() > 0) {
          return parser.getIntValue();
        }
        parser.skipChildren();
      }
      throw CORRUPT.error(
          "Cannot read %s: it is damaged (it has no format version). Restore it from a backup.",
          source);
    } catch (IOException e) {
      throw damaged(e, source, "it is not JSON");
    }
  }

  private static String misfit(JsonMappingException failure) {
    return failure.getPath().stream()
        .map(JsonMappingException.Reference::getFieldName)
        .filter(Objects::nonNull)
        .reduce((outer, inner) -> inner)
        .map(field -> "field '" + UserNames.shown(field) + "' is missing or wrong")
        .orElse("a field is missing or wrong");
  }

  static LakestreamException damaged(Exception cause, String source, @Nullable String problem) {
    return CORRUPT.error(
        cause, "Cannot read %s: it is damaged (%s). Restore it from a backup.", source, problem);
  }

  /** Refuses what a later release wrote. */
  public static void checkVersion(long found, int newestKnown, String source) {
    if (found > newestKnown) {
      throw INVALID.error(
          "Cannot read %s: it has format version %d, and this release reads up to %d. Upgrade Lakestream.",
          source, found, newestKnown);
    }
  }
}
