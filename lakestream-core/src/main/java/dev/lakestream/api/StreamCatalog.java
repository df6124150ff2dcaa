package dev.lakestream.api;

import java.util.List;
import java.util.Map;

/** The namespaces and streams of one warehouse. Safe from any thread. */
public interface StreamCatalog extends AutoCloseable {
  /**
   * The properties {@code wal.profile} and {@code copy.*} are defaults for its streams. Any others
   * are only notes.
   */
  void createNamespace(String namespace, Map<String, String> properties);

  /** Their names, the default namespace among them. */
  List<String> listNamespaces();

  /** Whether there is a namespace of exactly that name. */
  boolean namespaceExists(String namespace);

  /** Fails as {@code NOT_FOUND} if there is no such namespace. */
  Map<String, String> loadNamespaceProperties(String namespace);

  /** Sets these properties, and removes all others. */
  void replaceNamespaceProperties(String namespace, Map<String, String> properties);

  /** Drops a namespace that holds no stream. */
  void dropNamespace(String namespace);

  /**
   * Creates a stream and its table.
   *
   * @param columns as in SQL, such as {@code id BIGINT NOT NULL, tags ARRAY<STRING>}; or empty, if
   *     the option {@code schema} gives them
   * @param options stream options, such as {@code partitions} and {@code format}
   */
  StreamMetadata createStream(StreamId stream, String columns, Map<String, String> options);

  /** The streams of one namespace. */
  List<StreamId> listStreams(String namespace);

  /** Whether there is a stream of exactly that name. */
  boolean streamExists(StreamId stream);

  /** Fails as {@code NOT_FOUND} if there is no such stream. */
  StreamMetadata loadStream(StreamId stream);

  /**
   * Sets the options given and keeps the others. Raising {@code partitions} adds partitions, which
   * writers and readers that are open already do not use.
   */
  StreamMetadata setStreamOptions(StreamId stream, Map<String, String> options);

  /** Drops a stream and its table. Its writers fail from then on, and its name is free. */
  void dropStream(StreamId stream);

  /** Opens a writer for the partitions and columns that the stream has now. */
  StreamWriter openWriter(StreamId stream);

  /** Reads every partition from its first offset. */
  StreamReader openReader(StreamId stream);

  /** Reads the partitions that the map names, each from the offset that it gives. */
  StreamReader openReader(StreamId stream, Map<Integer, Long> startOffsets);

  /** One partition, counted from 0. */
  Log log(StreamId stream, int partition);

  /** Also flushes and closes any writer that is still open. Its readers stop working. */
  @Override
  void close();
}
