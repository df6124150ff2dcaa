package dev.lakestream.spark.internal.scan;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.api.StreamId;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The options that hold a JSON object with a member for each stream. Both throw on bad text. */
public final class JsonOption {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);

  private JsonOption() {}

  /** Reads <code>{"shop.orders":[0,1]}</code>. */
  public static Map<StreamId, Set<Integer>> partitions(String text) {
    return byStream(text, new TypeReference<Map<String, Set<Integer>>>() {}, Set::copyOf);
  }

  /** Reads <code>{"shop.orders":{"0":23}}</code>. */
  static Map<StreamId, Map<Integer, Long>> offsets(String text) {
    return byStream(text, new TypeReference<Map<String, Map<Integer, Long>>>() {}, Map::copyOf);
  }

  // The copy is what refuses a null.
  private static <T> Map<StreamId, T> byStream(
      String text, TypeReference<Map<String, T>> type, Function<T, T> copy) {
    try {
      return MAPPER.readValue(text, type).entrySet().stream()
          .collect(
              Collectors.toMap(
                  member -> StreamId.parse(member.getKey()),
                  member -> copy.apply(member.getValue())));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
