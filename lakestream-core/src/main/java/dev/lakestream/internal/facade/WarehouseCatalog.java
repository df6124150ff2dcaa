package dev.lakestream.internal.facade;

import dev.lakestream.api.Log;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamMetadata;
import dev.lakestream.api.StreamReader;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The public catalog of a warehouse. */
public final class WarehouseCatalog implements StreamCatalog {
  private final Warehouse warehouse;
  private final Set<StreamWriter> openWriters = ConcurrentHashMap.newKeySet();

  private record Metadata(
      StreamId id,
      int partitionCount,
      String columns,
      Map<String, String> options,
      Optional<String> valueSchema,
      Optional<String> keySchema)
      implements StreamMetadata {
    Metadata(StreamDescriptor stream) {
      this(
          stream.id(),
          stream.partitionCount(),
          Column.toSql(stream.schema().columns()),
          stream.options(),
          stream.valueSchemaText(),
          stream.keySchemaText());
    }
  }

  /** Takes the warehouse over, and closes it with itself. */
  public WarehouseCatalog(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @Override
  public void createNamespace(String namespace, Map<String, String> properties) {
    warehouse.namespaces().create(namespace, properties);
  }

  @Override
  public List<String> listNamespaces() {
    return warehouse.namespaces().list();
  }

  @Override
  public boolean namespaceExists(String namespace) {
    return warehouse.namespaces().exists(namespace);
  }

  @Override
  public Map<String, String> loadNamespaceProperties(String namespace) {
    return warehouse.namespaces().properties(namespace);
  }

  @Override
  public void replaceNamespaceProperties(String namespace, Map<String, String> properties) {
    warehouse.namespaces().updateProperties(namespace, old -> properties);
  }

  @Override
  public void dropNamespace(String namespace) {
    warehouse.namespaces().drop(namespace);
  }

  @Override
  public StreamMetadata createStream(StreamId stream, String columns, Map<String, String> options) {
    return new Metadata(warehouse.streams().create(stream, StreamSpec.of(columns, options)));
  }

  @Override
  public List<StreamId> listStreams(String namespace) {
    return warehouse.streams().list(namespace).stream().map(StreamDescriptor::id).toList();
  }

  @Override
  public boolean streamExists(StreamId stream) {
    return warehouse.streams().find(stream).isPresent();
  }

  @Override
  public StreamMetadata loadStream(StreamId stream) {
    return new Metadata(warehouse.streams().load(stream));
  }

  @Override
  public StreamMetadata setStreamOptions(StreamId stream, Map<String, String> options) {
    return new Metadata(warehouse.streams().setOptions(stream, options));
  }

  @Override
  public void dropStream(StreamId stream) {
    warehouse.streams().drop(stream);
  }

  @Override
  public StreamWriter openWriter(StreamId stream) {
    StreamWriter writer =
        new MessageWriter(
            warehouse.storage(), warehouse.streams().load(stream), openWriters::remove);
    openWriters.add(writer);
    return writer;
  }

  @Override
  public StreamReader openReader(StreamId stream) {
    StreamDescriptor descriptor = warehouse.streams().load(stream);
    List<Long> earliest = Offsets.earliest(warehouse.storage(), descriptor);
    return new PollingReader(
        warehouse.storage(),
        descriptor,
        IntStream.range(0, earliest.size())
            .boxed()
            .collect(Collectors.toMap(p -> p, earliest::get)));
  }

  @Override
  public StreamReader openReader(StreamId stream, Map<Integer, Long> startOffsets) {
    return new PollingReader(warehouse.storage(), warehouse.streams().load(stream), startOffsets);
  }

  @Override
  public Log log(StreamId stream, int partition) {
    return new PartitionLog(warehouse.storage(), warehouse.streams().load(stream), partition);
  }

  @Override
  public void close() {
    try (warehouse) {
      closeAll(List.copyOf(openWriters).iterator());
    }
  }

  /** Closes each, even if another fails. */
  private static void closeAll(Iterator<StreamWriter> writers) {
    if (writers.hasNext()) {
      try (StreamWriter unused = writers.next()) {
        closeAll(writers);
      }
    }
  }
}
