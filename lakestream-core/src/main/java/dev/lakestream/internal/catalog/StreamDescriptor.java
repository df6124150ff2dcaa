package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.codec.KeyCodec;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.SelfChecking;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stream as it was when it was loaded. This is the stream's record in the metadata store.
 *
 * @param logIds in partition order
 * @param schemas every version, oldest first
 * @param options those that were set, and always {@code partitions}
 * @param attributes see {@link StreamSpec}
 * @param dropping set when a drop has been decided; the stream then counts as absent
 * @param attachment null unless the stream is an Ursa cluster's
 * @param subject null unless its schemas are a registry's
 */
public record StreamDescriptor(
    StreamId id,
    String incarnation,
    List<Long> logIds,
    List<StreamSchema> schemas,
    Map<String, String> options,
    @Nullable String comment,
    Map<String, String> attributes,
    boolean dropping,
    @Nullable Attachment attachment,
    @Nullable Subject subject)
    implements Serializable, SelfChecking {

  private static final int FOLDER_NAME_LENGTH = 60;

  public StreamDescriptor {
    logIds = List.copyOf(logIds);
    schemas = List.copyOf(schemas);
    options = Collections.unmodifiableMap(new TreeMap<>(options));
    attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
  }

  @Override
  public void checkStored() {
    StreamRules.checkStored(this);
  }

  public StreamRef ref() {
    return new StreamRef(id, incarnation);
  }

  /** Whether it belongs to an Ursa cluster, which allows only reads and at-least-once appends. */
  public boolean isAttached() {
    return attachment != null;
  }

  public int partitionCount() {
    return logIds.size();
  }

  public LogRef log(int partition) {
    if (partition < 0 || partition >= logIds.size()) {
      throw INVALID.error(
          "Stream %s has no partition %d. Use one from 0 to %d.", id, partition, logIds.size() - 1);
    }
    return new LogRef(id, partition, logIds.get(partition));
  }

  public List<LogRef> logs() {
    return IntStream.range(0, logIds.size()).mapToObj(this::log).toList();
  }

  /** The newest schema. */
  public StreamSchema schema() {
    return schemas.get(schemas.size() - 1);
  }

  public StreamSchema schema(int version) {
    if (version < 1 || version > schemas.size()) {
      throw INVALID.error(
          "Stream %s has records of schema version %d, which it did not have when this read began. Start the read again.",
          id, version);
    }
    return schemas.get(version - 1);
  }

  public SchemaHistory history() {
    return new SchemaHistory(schemas);
  }

  public <T> T option(Option<T> option) {
    return option.get(options);
  }

  /** Empty unless its rows are each key's latest record. */
  public List<Column> primaryKey() {
    return columns(StreamOptions.PRIMARY_KEY);
  }

  /** The columns that a record's key holds, if any. */
  public List<Column> keyColumns() {
    return primaryKey().isEmpty() ? columns(StreamOptions.KEY_FIELDS) : primaryKey();
  }

  private List<Column> columns(Option<List<String>> names) {
    return option(names).stream().map(name -> schema().findColumn(name).orElseThrow()).toList();
  }

  /** A new codec for the {@link #keyColumns()}, of which there must be some. */
  public KeyCodec keyCodec() {
    return new KeyCodec(option(StreamOptions.FORMAT), keyColumns());
  }

  public StreamSettings settings() {
    return new StreamSettings(options, comment, attributes);
  }

  /** A new codec for values of that schema version. */
  public RowCodec codec(int schemaVersion) {
    List<Column> columns = schema(schemaVersion).columns();
    try {
      if (subject != null) {
        return subject.codec(schemaVersion, columns);
      }
      return ProducerSchemas.of(id, options)
          .map(own -> own.codec(columns))
          .orElseGet(() -> option(StreamOptions.FORMAT).codec(columns, schemas));
    } catch (LakestreamException e) {
      // The schema was usable when it was stored.
      throw CORRUPT.error(
          e,
          "The record of stream %s has a damaged schema. Restore the metadata store from a backup. %s",
          id,
          e.getMessage());
    }
  }

  /** What producers write values by: their own schema, or the .avsc or .proto of its columns. */
  public Optional<String> valueSchemaText() {
    if (subject != null) {
      return Optional.of(subject.schema(schemas.size()).text());
    }
    return option(StreamOptions.SCHEMA)
        .or(() -> option(StreamOptions.FORMAT).schemaText(schema().columns(), schemas));
  }

  /** The .avsc or .proto of its {@link #keyColumns()}, if it has any. */
  public Optional<String> keySchemaText() {
    return keyColumns().isEmpty()
        ? Optional.empty()
        : option(StreamOptions.FORMAT).schemaText(keyColumns(), List.of());
  }

  /**
   * The folder of its table and compacted files. The names in it only help people find their way.
   */
  public String folder() {
    return "tables/" + folderName(id.namespace()) + "/" + folderName(id.name()) + "-" + incarnation;
  }

  /** The same for its dead letters. */
  public String deadLetterFolder() {
    return folder() + "-dlt";
  }

  private static String folderName(String name) {
    String plain = name.replaceAll("[^A-Za-z0-9_-]", "_");
    return plain.substring(0, Math.min(plain.length(), FOLDER_NAME_LENGTH));
  }

  StreamDescriptor altered(List<Long> newLogIds, StreamSettings settings) {
    return new StreamDescriptor(
        id,
        incarnation,
        newLogIds,
        schemas,
        settings.options(),
        settings.comment(),
        settings.attributes(),
        dropping,
        attachment,
        subject);
  }

  /** The stream for a writer that encodes that version, and so must label its records with it. */
  public StreamDescriptor atSchemaVersion(int version) {
    return new StreamDescriptor(
        id,
        incarnation,
        logIds,
        schemas.subList(0, schema(version).version()),
        options,
        comment,
        attributes,
        dropping,
        attachment,
        subject);
  }

  StreamDescriptor withSchema(StreamSchema next) {
    return new StreamDescriptor(
        id,
        incarnation,
        logIds,
        Stream.concat(schemas.stream(), Stream.of(next)).toList(),
        options,
        comment,
        attributes,
        dropping,
        attachment,
        subject);
  }

  StreamDescriptor withSubject(Subject newSubject) {
    return new StreamDescriptor(
        id,
        incarnation,
        logIds,
        schemas,
        options,
        comment,
        attributes,
        dropping,
        attachment,
        newSubject);
  }

  StreamDescriptor asDropping() {
    return new StreamDescriptor(
        id, incarnation, logIds, schemas, options, comment, attributes, true, attachment, subject);
  }
}
