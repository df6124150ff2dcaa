package dev.lakestream.targets.internal.opensearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakestream.materialize.spi.Field;
import java.util.List;

/** A layout as an index's mapping. Numbers get the widest type, since a mapping can never widen. */
final class Mappings {
  private static final int LONGEST_KEYWORD = 256;

  private Mappings() {}

  static ObjectNode of(List<Field> fields) {
    ObjectNode mapping = JsonNodeFactory.instance.objectNode();
    ObjectNode properties = mapping.putObject("properties");
    fields.forEach(field -> properties.set(field.name(), of(field)));
    return mapping;
  }

  private static ObjectNode of(Field field) {
    return switch (field.type()) {
      case BOOLEAN -> typed("boolean");
      case TINYINT, SMALLINT, INT, BIGINT, TIME -> typed("long");
      case FLOAT, DOUBLE, DECIMAL -> typed("double");
      case DATE, TIMESTAMP, TIMESTAMP_LTZ -> typed("date");
      case STRING -> {
        ObjectNode text = typed("text");
        text.putObject("fields")
            .set("keyword", typed("keyword").put("ignore_above", LONGEST_KEYWORD));
        yield text;
      }
      case BYTES -> typed("binary");
      // A map is a list of pairs, so that its keys do not each become a field.
      case ROW, MAP -> of(field.children());
      case ARRAY -> of(field.children().get(0));
    };
  }

  /** What the mapping lacks of these fields. One that the user has mapped is left as it is. */
  static ObjectNode missingFrom(JsonNode mapping, List<Field> fields) {
    ObjectNode missing = JsonNodeFactory.instance.objectNode();
    for (Field field : fields) {
      JsonNode known = mapping;
      // A server stores a name with dots as objects inside each other.
      for (String part : field.name().split("\\.", -1)) {
        known = known.path("properties").path(part);
      }
      Field inner = field;
      while (inner.type() == Field.Type.ARRAY) {
        inner = inner.children().get(0);
      }
      ObjectNode lack =
          known.isMissingNode()
              ? of(field)
              : missingFrom(known, known.has("properties") ? inner.children() : List.of());
      if (!lack.isEmpty()) {
        if (known.has("type")) {
          lack.set("type", known.get("type"));
        }
        missing.withObjectProperty("properties").set(field.name(), lack);
      }
    }
    return missing;
  }

  private static ObjectNode typed(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }
}
