package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.internal.codec.ExternalSchema;
import dev.lakestream.internal.codec.ExternalSchema.Reference;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.limit.Limit;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The reading part of Confluent's REST API. */
public final class RegistryClient implements SchemaRegistry {
  private static final String WITH_DELETED = "?deleted=true";
  private static final int MAX_REFERENCES = Limit.SCHEMA_REFERENCES.most();
  private static final int MAX_CHARACTERS = Limit.SCHEMA_CHARACTERS.most();
  private static final int CACHED_SCHEMAS = 256;

  private final RegistryRequests requests;
  private final Map<String, ExternalSchema> schemas = new ConcurrentHashMap<>();

  private RegistryClient(RegistryOptions options) {
    this.requests = new RegistryRequests(options);
  }

  /** From a warehouse's {@code schema-registry.*} options, if it has any. Sends nothing yet. */
  public static SchemaRegistry of(Map<String, String> options) {
    return options.isEmpty() ? NONE : new RegistryClient(new RegistryOptions(options));
  }

  @Override
  public Optional<Version> latest(String subject) {
    return fetchVersion(versionsPath(subject) + "/latest");
  }

  @Override
  public List<Version> versions(String subject, Collection<Version> known) {
    Map<Integer, Version> byNumber = new HashMap<>();
    known.forEach(version -> byNumber.put(version.number(), version));
    List<Version> versions = new ArrayList<>();
    // Numbers start again after a permanent deletion. One that still has its id vouches for those
    // below it.
    boolean vouched = false;
    for (int number : fetchNumbersNewestFirst(subject)) {
      Optional<Version> before = Optional.ofNullable(byNumber.get(number));
      Optional<Version> now =
          vouched && before.isPresent()
              ? before
              : fetchVersion(versionsPath(subject) + "/" + number + WITH_DELETED);
      now.ifPresent(version -> versions.add(0, version));
      vouched |= now.isPresent() && now.equals(before);
    }
    return versions;
  }

  private List<Integer> fetchNumbersNewestFirst(String subject) {
    String path = versionsPath(subject) + WITH_DELETED;
    List<Integer> numbers = new ArrayList<>();
    requests
        .get(path)
        .ifPresent(
            list -> {
              expect(list.isArray(), path);
              list.forEach(number -> numbers.add(integer(number, path)));
            });
    numbers.sort(Comparator.reverseOrder());
    return numbers;
  }

  private Optional<Version> fetchVersion(String path) {
    return requests
        .get(path)
        .map(
            found ->
                new Version(integer(found.path("version"), path), integer(found.path("id"), path)));
  }

  @Override
  public ExternalSchema schema(String subject, int id) {
    // The subject tells a registry that has contexts which one the id is of.
    String path = "/schemas/ids/" + id + "?subject=" + encode(subject);
    ExternalSchema schema = schemas.get(path);
    if (schema == null) {
      JsonNode found = fetchSchema(path);
      List<Reference> references = new ArrayList<>();
      addReferences(found, path, new HashSet<>(), references);
      schema = new ExternalSchema(type(found), found.path("schema").asText(), references, null);
      if (schemas.size() >= CACHED_SCHEMAS) {
        schemas.clear();
      }
      schemas.put(path, schema);
    }
    return schema;
  }

  private void addReferences(
      JsonNode schema, String schemaPath, Set<String> seen, List<Reference> references) {
    for (JsonNode reference : schema.path("references")) {
      expect(
          reference.path("name").isTextual() && reference.path("subject").isTextual(), schemaPath);
      String name = reference.path("name").asText();
      if (!seen.add(name)) {
        continue;
      }
      if (seen.size() > MAX_REFERENCES
          || references.stream().mapToInt(known -> known.text().length()).sum() > MAX_CHARACTERS) {
        throw INVALID.error(
            "It refers to more than %d schemas or %d characters. Use fewer references.",
            MAX_REFERENCES, MAX_CHARACTERS);
      }
      String path =
          versionsPath(reference.path("subject").asText())
              + "/"
              + integer(reference.path("version"), schemaPath)
              + WITH_DELETED;
      JsonNode found = fetchSchema(path);
      addReferences(found, path, seen, references);
      references.add(new Reference(name, found.path("schema").asText()));
    }
  }

  /** One that the registry has just named, so that its absence is the registry's fault. */
  private JsonNode fetchSchema(String path) {
    JsonNode found =
        requests.get(path).orElseThrow(() -> requests.unexpected(path, "\"not found\""));
    expect(found.path("schema").isTextual(), path);
    return found;
  }

  private static SchemaType type(JsonNode schema) {
    String name = schema.path("schemaType").asText(SchemaType.AVRO.name());
    return Stream.of(SchemaType.values())
        .filter(type -> type.name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> INVALID.error("Its type is %s. Use Avro, Protobuf or JSON Schema.", name));
  }

  private int integer(JsonNode value, String path) {
    expect(value.isInt() && value.intValue() >= 0, path);
    return value.intValue();
  }

  private void expect(boolean wellFormed, String path) {
    if (!wellFormed) {
      throw requests.unexpected(path, "something other than a registry's JSON");
    }
  }

  private static String versionsPath(String subject) {
    // No escape keeps a server or a proxy from taking these for steps along the path.
    if (subject.matches("\\.{0,2}")) {
      throw INVALID.error(
          "Cannot use the subject name '%s' in an address. Choose another.", subject);
    }
    return "/subjects/" + encode(subject) + "/versions";
  }

  private static String encode(String subject) {
    return URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }
}
