package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** The namespaces of an owned warehouse. */
public final class OwnedNamespaces implements Namespaces {
  static final String FOLDER = "/lakestream/namespaces";

  private final Storage storage;
  private final Documents<Namespace> records;

  private record Namespace(Map<String, String> properties) {}

  public OwnedNamespaces(Storage storage) {
    this.storage = storage;
    this.records = new Documents<>(storage, Namespace.class);
  }

  @Override
  public List<String> list() {
    Set<String> names = new TreeSet<>(Set.of(StreamId.DEFAULT_NAMESPACE));
    records
        .children(FOLDER)
        .forEach(stored -> names.add(URLDecoder.decode(stored.key().name(), UTF_8)));
    return List.copyOf(names);
  }

  @Override
  public boolean exists(String name) {
    return findProperties(name).isPresent();
  }

  @Override
  public Map<String, String> properties(String name) {
    return findProperties(name).orElseThrow(() -> missing(name));
  }

  @Override
  public void create(String name, Map<String, String> properties) {
    // Making a stream id is what checks a name.
    String valid = new StreamId(name, "any").namespace();
    if (valid.equals(StreamId.DEFAULT_NAMESPACE)
        || records
            .swap(key(valid), checked(name, Map.of(), properties), MetadataStore.ABSENT)
            .isEmpty()) {
      throw ALREADY_EXISTS.error(
          "Namespace %s already exists. Use it, or choose another name.", name);
    }
  }

  @Override
  public void updateProperties(String name, UnaryOperator<Map<String, String>> change) {
    records.update(
        key(name),
        current -> {
          Map<String, String> before =
              current.map(Namespace::properties).orElseGet(() -> properties(name));
          return checked(name, before, change.apply(before));
        });
    storage.recent().forgetAll();
  }

  @Override
  public void drop(String name) {
    require(name);
    if (name.equals(StreamId.DEFAULT_NAMESPACE)) {
      throw INVALID.error(
          "Cannot drop namespace %s: every warehouse has it. Drop its streams instead.", name);
    }
    if (!storage.metadata().children(OwnedStreams.folder(name)).isEmpty()) {
      throw INVALID.error("Cannot drop namespace %s: it holds streams. Drop them first.", name);
    }
    storage.metadata().delete(key(name));
  }

  private Namespace checked(
      String name, Map<String, String> before, Map<String, String> properties) {
    properties.forEach(
        (key, value) -> {
          UserNames.check(key, Limit.OTHER_NAME, "property name");
          if (value == null) {
            throw INVALID.error(
                "Property '%s' of namespace %s has no value. Give it one.", key, name);
          }
        });
    StreamCopies.checkDefaults(properties);
    WalProfiles.check(storage, before, properties, "namespace " + name);
    Namespace record = new Namespace(properties);
    Limit.CATALOG_RECORD_BYTES.check(
        StoredJson.measure(record), "store the properties of namespace " + name);
    return record;
  }

  void require(String name) {
    if (!exists(name)) {
      throw missing(name);
    }
  }

  Optional<Map<String, String>> findProperties(String name) {
    // Each character may take two chars. The store would refuse a huge key less clearly.
    if (name.length() > 2 * Limit.STREAM_NAME.most()) {
      return Optional.empty();
    }
    return records
        .find(key(name))
        .map(stored -> stored.value().properties())
        .or(
            () ->
                name.equals(StreamId.DEFAULT_NAMESPACE) ? Optional.of(Map.of()) : Optional.empty());
  }

  private LakestreamException missing(String name) {
    return NOT_FOUND.error(
        "Namespace %s does not exist in warehouse %s. Create it first (CREATE DATABASE).",
        UserNames.shown(name), storage.objects().uri(""));
  }

  private static Key key(String name) {
    return Key.of(FOLDER + "/" + URLEncoder.encode(name, UTF_8));
  }
}
