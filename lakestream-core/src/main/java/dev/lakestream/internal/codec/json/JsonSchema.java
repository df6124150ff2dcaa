package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lakestream.internal.codec.base.Expansion;
import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.codec.base.ParsedSchema;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.codec.json.Shape.Form;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A producer's JSON Schema, of any draft, and its columns. */
public final class JsonSchema implements ParsedSchema {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();

  private final Expansion expansion = new Expansion();
  private final Map<String, Document> documents = new HashMap<>();
  private final Shape root;

  private record Document(String address, JsonNode root) {}

  /** Throws IllegalArgumentException for a schema that cannot be used. */
  public JsonSchema(String text, Map<String, String> references) {
    references.forEach(this::add);
    Document main = add("", text);
    root = shape(main.root(), main);
    if (root.form() != Form.OBJECT || root.properties().isEmpty()) {
      throw new IllegalArgumentException("its top level is not an object with properties");
    }
  }

  @Override
  public List<ExternalField> fields() {
    return field(root).children();
  }

  @Override
  public ValueCodec codec() {
    return new JsonCodec(ExternalField.columns(fields()), root);
  }

  private static ExternalField field(Shape shape) {
    ExternalField field =
        switch (shape.isFreeForm() ? Form.STRING : shape.form()) {
          case BOOLEAN -> ExternalField.of(ColumnType.BOOLEAN);
          case INTEGER -> ExternalField.of(ColumnType.BIGINT);
          case NUMBER -> ExternalField.of(ColumnType.of(Kind.DOUBLE));
          case ARRAY -> ExternalField.array(field(shape.itemOrAny()));
          case OBJECT ->
              shape.properties().isEmpty()
                  ? ExternalField.map(ExternalField.of(ColumnType.STRING), field(shape.itemOrAny()))
                  : row(shape);
          default -> ExternalField.of(ColumnType.STRING);
        };
    return shape.nullable() ? field.orNull() : field;
  }

  private static ExternalField row(Shape object) {
    List<ExternalField> fields = new ArrayList<>();
    object
        .properties()
        .forEach(
            (name, shape) -> {
              ExternalField field = field(shape).named(name, name, Set.of(), shape.description());
              fields.add(object.required().contains(name) ? field : field.orNull());
            });
    return ExternalField.row(fields);
  }

  private Document add(String name, String text) {
    try {
      JsonNode json = MAPPER.readTree(text);
      Document document = new Document(json.path("$id").asText(json.path("id").asText(name)), json);
      documents.put(name, document);
      documents.putIfAbsent(document.address().replaceFirst("#$", ""), document);
      return document;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          (name.isEmpty() ? "it" : name) + " is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  private Shape shape(JsonNode schema, Document document) {
    if (!schema.isObject() || !expansion.enter(schema)) {
      return Shape.ANY;
    }
    Shape shape = own(schema, document);
    if (schema.has("$ref")) {
      shape = shape.and(follow(schema.path("$ref").asText(), document));
    }
    for (JsonNode part : schema.path("allOf")) {
      shape = shape.and(shape(part, document));
    }
    for (String keyword : List.of("oneOf", "anyOf")) {
      shape = shape.and(anyOf(schema.path(keyword), choice -> shape(choice, document)));
    }
    expansion.leave(schema, 1);
    return shape;
  }

  private Shape own(JsonNode schema, Document document) {
    Shape type = type(schema);
    Map<String, Shape> properties = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> property : schema.path("properties").properties()) {
      properties.put(property.getKey(), shape(property.getValue(), document));
    }
    Set<String> required = new HashSet<>();
    schema.path("required").forEach(name -> required.add(name.asText()));
    boolean isArray = type.form() == Form.ARRAY;
    JsonNode item = schema.path(isArray ? "items" : "additionalProperties");
    // Beside these keywords, the item's schema holds for only some of the items.
    boolean holdsForAll =
        item.isObject() && !schema.has(isArray ? "prefixItems" : "patternProperties");
    return new Shape(
        type.form(),
        type.nullable(),
        properties,
        required,
        holdsForAll ? shape(item, document) : null,
        schema.path("description").asText(""));
  }

  private static Shape type(JsonNode schema) {
    JsonNode type = schema.path("type");
    if (!type.isMissingNode()) {
      return type.isArray() ? anyOf(type, JsonSchema::named) : named(type);
    } else if (schema.has("const")) {
      return ofValue(schema.path("const"));
    } else if (schema.has("properties") || schema.has("items")) {
      return Shape.of(schema.has("properties") ? Form.OBJECT : Form.ARRAY).or(Shape.of(Form.NULL));
    }
    return anyOf(schema.path("enum"), JsonSchema::ofValue);
  }

  private static Shape named(JsonNode type) {
    for (Form form : Form.values()) {
      if (form.name().toLowerCase(Locale.ROOT).equals(type.asText())) {
        return Shape.of(form);
      }
    }
    throw new IllegalArgumentException("there is no type " + type);
  }

  private static Shape ofValue(JsonNode value) {
    return Shape.of(
        switch (value.getNodeType()) {
          case NULL -> Form.NULL;
          case BOOLEAN -> Form.BOOLEAN;
          case NUMBER -> value.isIntegralNumber() ? Form.INTEGER : Form.NUMBER;
          case STRING -> Form.STRING;
          default -> Form.ANY;
        });
  }

  private static Shape anyOf(JsonNode choices, Function<JsonNode, Shape> shape) {
    List<Shape> shapes = new ArrayList<>();
    choices.forEach(choice -> shapes.add(shape.apply(choice)));
    return shapes.stream().reduce(Shape::or).orElse(Shape.ANY);
  }

  private Shape follow(String reference, Document from) {
    String[] parts = reference.split("#", 2);
    Document document = parts[0].isEmpty() ? from : documents.get(parts[0]);
    if (document == null) {
      document = documents.get(URI.create(from.address()).resolve(parts[0]).toString());
    }
    String fragment =
        parts.length == 1 ? "" : URLDecoder.decode(parts[1].replace("+", "%2B"), UTF_8);
    JsonNode target = document == null ? null : find(document.root(), fragment);
    if (document == null || target == null || target.isMissingNode()) {
      throw new IllegalArgumentException("neither it nor its references define " + reference);
    }
    return shape(target, document);
  }

  private static @Nullable JsonNode find(JsonNode root, String fragment) {
    return fragment.isEmpty() || fragment.startsWith("/")
        ? root.at(fragment)
        : anchored(root, fragment);
  }

  private static @Nullable JsonNode anchored(JsonNode node, String anchor) {
    if (node.path("$anchor").asText().equals(anchor)
        || node.path("$id").asText().equals("#" + anchor)) {
      return node;
    }
    for (JsonNode child : node) {
      JsonNode found = anchored(child, anchor);
      if (found != null) {
        return found;
      }
    }
    return null;
  }
}
