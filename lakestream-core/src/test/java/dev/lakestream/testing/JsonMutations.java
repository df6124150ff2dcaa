package dev.lakestream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Damage to JSON, most of which leaves it well formed. */
public final class JsonMutations {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> VALUES =
      List.of(
          "null",
          "true",
          "1.5",
          "1e999999999",
          "9".repeat(40),
          "\"\"",
          "\"7\"",
          "\"../x\"",
          "\"\\ud800\"",
          "[]",
          "[null]",
          "{}",
          "{\"a\":null}",
          "[".repeat(3000) + "]".repeat(3000),
          "{\"a\":".repeat(300) + "1" + "}".repeat(300));

  private JsonMutations() {}

  /** Removes, repeats or replaces one value at any depth; or else damages the bytes. */
  public static byte[] once(byte[] valid, Random random) {
    JsonNode root = parse(valid);
    List<JsonNode> parents = nodes(root).filter(node -> !node.isEmpty()).toList();
    if (parents.isEmpty() || random.nextInt(4) == 0) {
      return Mutations.once(valid, random);
    }
    JsonNode parent = parents.get(random.nextInt(parents.size()));
    int index = random.nextInt(parent.size());
    boolean remove = random.nextInt(4) == 0;
    JsonNode value = replacement(root, random);
    if (parent instanceof ObjectNode object) {
      String name = object.propertyStream().toList().get(index).getKey();
      JsonNode unused = remove ? object.remove(name) : object.replace(name, value);
    } else if (remove) {
      ((ArrayNode) parent).remove(index);
    } else if (random.nextInt(4) == 0) {
      ((ArrayNode) parent).add(parent.get(index));
    } else {
      ((ArrayNode) parent).set(index, value);
    }
    return root.toString().getBytes(UTF_8);
  }

  /** The same in one line of several. */
  public static byte[] inOneLine(byte[] valid, Random random) {
    List<String> lines = new ArrayList<>(new String(valid, UTF_8).lines().toList());
    int line = random.nextInt(lines.size());
    lines.set(line, new String(once(lines.get(line).getBytes(UTF_8), random), UTF_8));
    return String.join("\n", lines).getBytes(UTF_8);
  }

  public static JsonNode parse(byte[] json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode replacement(JsonNode root, Random random) {
    List<JsonNode> all = nodes(root).toList();
    String text =
        switch (random.nextInt(3)) {
          case 0 -> VALUES.get(random.nextInt(VALUES.size()));
          case 1 -> Long.toString(Mutations.number(random));
          default -> all.get(random.nextInt(all.size())).toString();
        };
    return new POJONode(new RawValue(text));
  }

  private static Stream<JsonNode> nodes(JsonNode node) {
    return Stream.concat(Stream.of(node), node.valueStream().flatMap(JsonMutations::nodes));
  }
}
