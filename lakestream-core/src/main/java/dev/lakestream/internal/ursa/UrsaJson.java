package dev.lakestream.internal.ursa;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.MetadataStore;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** Reads the records of Ursa's catalog, which may hold fields that we do not know. */
final class UrsaJson {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private UrsaJson() {}

  static JsonNode read(MetadataStore.Entry entry) {
    try {
      return MAPPER.readTree(entry.value());
    } catch (IOException e) {
      throw LakestreamException.Kind.CORRUPT.error(
          e,
          "Cannot read the cluster's catalog record %s: it is not JSON. Check that the cluster runs Ursa 1.0.",
          entry.key().path());
    }
  }

  static Map<String, String> properties(JsonNode record) {
    Map<String, String> properties = new TreeMap<>();
    record
        .path("properties")
        .properties()
        .forEach(property -> properties.put(property.getKey(), property.getValue().asText()));
    return properties;
  }
}
