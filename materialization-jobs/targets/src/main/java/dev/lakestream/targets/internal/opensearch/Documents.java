package dev.lakestream.targets.internal.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lakestream.materialize.spi.Field;
import dev.lakestream.materialize.spi.Layout;
import dev.lakestream.materialize.spi.Rows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Rows as the lines of a bulk request. Each has an id, and an external version from its offset. */
final class Documents {
  private static final int LONGEST_ID_BYTES = 512;
  private static final String HASHED = "sha256:";

  private final List<Field> fields;
  private final List<Integer> keyPlaces;

  Documents(Layout layout) {
    this.fields = layout.fields();
    this.keyPlaces = layout.key().stream().map(fields::indexOf).toList();
  }

  byte[] linesOf(Rows rows, int row) throws IOException {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    try (JsonGenerator json = Index.JSON.createGenerator(lines)) {
      json.setRootValueSeparator(null);
      json.writeStartObject();
      json.writeObjectFieldStart(rows.isDelete(row) ? "delete" : "index");
      json.writeStringField("_id", idOf(rows, row));
      // A delete for retention adds one, which must not beat the next record.
      json.writeNumberField("version", 2 * rows.offset(row));
      json.writeStringField("version_type", "external");
      json.writeEndObject();
      json.writeEndObject();
      json.writeRaw('\n');
      if (!rows.isDelete(row)) {
        writeObject(json, fields, place -> rows.get(row, place));
        json.writeRaw('\n');
      }
    }
    return lines.toByteArray();
  }

  private String idOf(Rows rows, int row) throws IOException {
    if (keyPlaces.isEmpty()) {
      return rows.partition() + "-" + rows.offset(row);
    }
    List<String> parts =
        keyPlaces.stream().map(place -> textOf(requireNonNull(rows.get(row, place)))).toList();
    String id = parts.size() == 1 ? parts.get(0) : Index.JSON.writeValueAsString(parts);
    byte[] bytes = id.getBytes(UTF_8);
    try {
      return bytes.length == 0 || bytes.length > LONGEST_ID_BYTES || id.startsWith(HASHED)
          ? HASHED + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes))
          : id;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  /** It stays the same when a key column is widened. */
  private static String textOf(Object value) {
    if (value instanceof byte[] bytes) {
      return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    return value instanceof Float single ? Double.toString(single) : value.toString();
  }

  private static void writeObject(
      JsonGenerator json, List<Field> fields, IntFunction<@Nullable Object> values)
      throws IOException {
    json.writeStartObject();
    for (int place = 0; place < fields.size(); place++) {
      Object value = values.apply(place);
      if (value != null) {
        json.writeFieldName(fields.get(place).name());
        write(json, fields.get(place), value);
      }
    }
    json.writeEndObject();
  }

  private static void write(JsonGenerator json, Field field, @Nullable Object value)
      throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (field.type()) {
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case TINYINT, SMALLINT, INT, BIGINT -> json.writeNumber(((Number) value).longValue());
      case FLOAT -> json.writeNumber((Float) value);
      case DOUBLE -> json.writeNumber((Double) value);
      case DECIMAL -> json.writeNumber(textOf(value));
      case TIME -> json.writeNumber(((LocalTime) value).toNanoOfDay() / 1000);
      case DATE, TIMESTAMP, TIMESTAMP_LTZ, STRING -> json.writeString(textOf(value));
      case BYTES -> json.writeBinary((byte[]) value);
      case ROW -> writeObject(json, field.children(), ((List<?>) value)::get);
      case ARRAY -> {
        json.writeStartArray();
        for (Object element : (List<?>) value) {
          write(json, field.children().get(0), element);
        }
        json.writeEndArray();
      }
      case MAP -> {
        json.writeStartArray();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          writeObject(
              json, field.children(), place -> place == 0 ? entry.getKey() : entry.getValue());
        }
        json.writeEndArray();
      }
    }
  }
}
