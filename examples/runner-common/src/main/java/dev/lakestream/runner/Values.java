package dev.lakestream.runner;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Renders values alike for both engines. A value is null, a boolean, number, string, byte array or
 * {@code java.time} value, a list of values, or what {@link #struct} or {@link #map} returns.
 */
public final class Values {
  static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();

  private Values() {}

  /** A name that comes again gets a number, as in Flink, so that no value is lost. */
  public static Map<String, @Nullable Object> struct(
      List<String> names, List<@Nullable Object> values) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      for (int n = 0; fields.containsKey(name) || (n > 0 && names.contains(name)); n++) {
        name = names.get(i) + n;
      }
      fields.put(name, values.get(i));
    }
    return fields;
  }

  /** Keys become text, and are sorted since the engines keep different orders. */
  public static Map<String, @Nullable Object> map(
      Map<?, ?> entries, UnaryOperator<@Nullable Object> convert) {
    Map<String, @Nullable Object> sorted = new TreeMap<>();
    entries.forEach((key, value) -> sorted.put(text(convert.apply(key)), convert.apply(value)));
    return sorted;
  }

  static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof Boolean bool) {
      json.writeBoolean(bool);
    } else if (value instanceof Number number && isFinite(number)) {
      json.writeNumber(text(number));
    } else if (value instanceof List<?> elements) {
      json.writeStartArray();
      for (Object element : elements) {
        write(json, element);
      }
      json.writeEndArray();
    } else if (value instanceof Map<?, ?> fields) {
      json.writeStartObject();
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        json.writeFieldName(text(field.getKey()));
        write(json, field.getValue());
      }
      json.writeEndObject();
    } else {
      json.writeString(text(value));
    }
  }

  static String text(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof LocalDateTime time) {
      return time.toLocalDate() + "T" + text(time.toLocalTime());
    } else if (value instanceof LocalTime time) {
      // As an Instant is written: always with seconds, and a fraction in groups of three digits.
      return time.equals(time.withSecond(0).withNano(0)) ? time + ":00" : time.toString();
    } else if (value instanceof List || value instanceof Map) {
      return toJson(value);
    }
    return value.toString();
  }

  private static boolean isFinite(Number number) {
    return !(number instanceof Double || number instanceof Float)
        || Double.isFinite(number.doubleValue());
  }

  private static String toJson(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(json, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
