package dev.lakestream.internal.ursa;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.Namespaces;
import dev.lakestream.internal.store.MetadataStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The namespaces in an Ursa cluster's catalog. */
public final class UrsaNamespaces implements Namespaces {
  private static final String FOLDER = "/admin/streams/_namespaces";

  private final MetadataStore catalog;

  public UrsaNamespaces(MetadataStore catalog) {
    this.catalog = catalog;
  }

  @Override
  public List<String> list() {
    return List.copyOf(fetchAll().keySet());
  }

  @Override
  public boolean exists(String name) {
    return findProperties(name).isPresent();
  }

  @Override
  public Map<String, String> properties(String name) {
    return findProperties(name)
        .orElseThrow(
            () ->
                LakestreamException.Kind.NOT_FOUND.error(
                    "The attached cluster has no namespace %s. Its Kafka topics are in namespace %s.",
                    name, StreamId.DEFAULT_NAMESPACE));
  }

  @Override
  public void create(String name, Map<String, String> properties) {
    throw Refusals.of("create namespace " + name);
  }

  @Override
  public void updateProperties(String name, UnaryOperator<Map<String, String>> change) {
    throw Refusals.of("alter namespace " + name);
  }

  @Override
  public void drop(String name) {
    throw Refusals.of("drop namespace " + name);
  }

  static String streamFolder(String namespace) {
    return "/admin/streams/" + namespace + "/";
  }

  /**
   * Ursa lets a namespace hold streams with no record of its own. It is then usable, but not
   * listed.
   */
  private Optional<Map<String, String>> findProperties(String name) {

    return Optional.ofNullable(fetchAll().get(name))
        .or(
            () ->
                catalog.startingWith(streamFolder(name), 1).stream()
                    .findAny()
                    .map(stream -> Map.of()));
  }

  private Map<String, Map<String, String>> fetchAll() {
    Map<String, Map<String, String>> all =
        new TreeMap<>(Map.of(StreamId.DEFAULT_NAMESPACE, Map.of()));
    catalog
        .children(FOLDER)
        .forEach(entry -> all.put(entry.key().name(), UrsaJson.properties(UrsaJson.read(entry))));
    return all;
  }
}
