package dev.lakestream.spark.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.ReadOptions;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The part of the catalog that holds its warehouse and serves its namespaces. */
@SuppressWarnings("NullAway.Init") // Spark calls initialize before anything else.
public abstract class NamespaceCatalog implements SupportsNamespaces {
  private String name;
  private WarehouseConfig config;

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    this.config =
        WarehouseConfig.of(ReadOptions.respell(options.asCaseSensitiveMap(), WarehouseConfig.KEYS));
    // So that a wrong address or credential fails here.
    Warehouse.openLingering(config).close();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String[] defaultNamespace() {
    return new String[] {StreamId.DEFAULT_NAMESPACE};
  }

  @Override
  public String[][] listNamespaces() {
    return ask(warehouse -> warehouse.namespaces().list()).stream()
        .map(namespace -> new String[] {namespace})
        .toArray(String[][]::new);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    if (parent.length == 0) {
      return listNamespaces();
    }
    existing(parent);
    return new String[0][];
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return namespace.length == 1 && ask(warehouse -> warehouse.namespaces().exists(namespace[0]));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    String found = existing(namespace);
    return ask(warehouse -> warehouse.namespaces().properties(found));
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    if (namespace.length != 1) {
      throw INVALID.error(
          "Cannot create namespace %s: namespaces do not nest. Use a name of one part.",
          String.join(".", namespace));
    }
    Ddl.checkClauses("namespace " + namespace[0], properties);
    try {
      change(warehouse -> warehouse.namespaces().create(namespace[0], properties));
    } catch (LakestreamException e) {
      if (e.kind() == LakestreamException.Kind.ALREADY_EXISTS) {
        throw new NamespaceAlreadyExistsException(namespace);
      }
      throw e;
    }
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes)
      throws NoSuchNamespaceException {
    String found = existing(namespace);
    change(
        warehouse ->
            warehouse
                .namespaces()
                .updateProperties(found, before -> Ddl.apply(found, before, changes)));
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    String found = existing(namespace);
    // The default namespace cannot be dropped, and a statement that fails must keep its streams.
    if (!found.equals(StreamId.DEFAULT_NAMESPACE)) {
      for (StreamDescriptor stream : ask(warehouse -> warehouse.streams().list(found))) {
        if (!cascade) {
          throw new NonEmptyNamespaceException(namespace);
        }
        change(warehouse -> warehouse.streams().drop(stream.id()));
      }
    }
    change(warehouse -> warehouse.namespaces().drop(found));
    return true;
  }

  /**
   * Spark never closes a catalog, and an Oxia client that stayed open would keep the driver from
   * exiting.
   */
  protected final <T> T ask(Function<Warehouse, T> question) {
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      return question.apply(warehouse);
    }
  }

  protected final void change(Consumer<Warehouse> action) {
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      action.accept(warehouse);
    }
  }

  protected final String existing(String[] namespace) throws NoSuchNamespaceException {
    if (!namespaceExists(namespace)) {
      throw new NoSuchNamespaceException(
          Stream.concat(Stream.of(name), Arrays.stream(namespace)).toArray(String[]::new));
    }
    return namespace[0];
  }

  protected final WarehouseConfig config() {
    return config;
  }
}
