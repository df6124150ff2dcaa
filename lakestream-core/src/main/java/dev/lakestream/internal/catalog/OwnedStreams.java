package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The streams of an owned warehouse. A stream is one record that lists its logs, so that creating,
 * growing and dropping it are each decided by one compare-and-set, and a name can be reused with no
 * race.
 */
public final class OwnedStreams implements Streams {
  private static final Key LOG_ID_GENERATOR = Key.of("/stream-id-generator");

  private static final String DROPPED = "/lakestream/dropped";

  private final Storage storage;
  private final OwnedNamespaces namespaces;
  private final StreamTables tables;
  private final Documents<StreamDescriptor> records;
  private final KnownStreams known;
  private final SubjectPolls polls;

  /** A stream as it was when it was dropped, and when that was by the store's clock. */
  public record Drop(StreamDescriptor stream, long millis) {}

  public OwnedStreams(Storage storage, StreamTables tables) {
    this.storage = storage;
    this.namespaces = new OwnedNamespaces(storage);
    this.tables = tables;
    this.records = new Documents<>(storage, StreamDescriptor.class);
    this.known = new KnownStreams(storage);
    this.polls = new SubjectPolls(storage);
  }

  @Override
  public Optional<StreamDescriptor> find(StreamId id) {
    return findStored(id).map(this::forQuery);
  }

  @Override
  public StreamDescriptor forQuery(StreamDescriptor stored) {
    return stored.subject() == null || storage.registry() instanceof SchemaRegistry.None
        ? stored
        : polls.poll(stored, () -> new SubjectUpdates(storage).catchUp(stored));
  }

  private Optional<StreamDescriptor> findStored(StreamId id) {
    return records.find(key(id)).map(Documents.Stored::value).filter(stream -> !stream.dropping());
  }

  @Override
  public StreamDescriptor load(StreamId id) {
    return find(id).orElseThrow(() -> missing(id));
  }

  @Override
  public Optional<StreamDescriptor> find(StreamRef ref) {
    return known.find(ref).filter(stream -> !stream.dropping());
  }

  @Override
  public boolean wasDropped(StreamRef ref) {
    return known.wasDropped(ref);
  }

  @Override
  public List<StreamDescriptor> list(String namespace) {
    namespaces.require(namespace);
    return liveIn(namespace).toList();
  }

  @Override
  public List<StreamDescriptor> listAll() {
    return namespaces.list().stream().flatMap(this::liveIn).toList();
  }

  private Stream<StreamDescriptor> liveIn(String namespace) {
    return records.children(folder(namespace)).stream()
        .map(Documents.Stored::value)
        .filter(stream -> !stream.dropping());
  }

  @Override
  public StreamDescriptor create(StreamId id, StreamSpec spec) {
    if (id.name().endsWith(DEAD_LETTER_SUFFIX)) {
      throw INVALID.error(
          "Cannot create stream %s: names that end in %s are for dead-letter tables. Choose another.",
          id, DEAD_LETTER_SUFFIX);
    }

    namespaces.require(id.namespace());
    records.find(key(id)).filter(stored -> stored.value().dropping()).ifPresent(this::finishDrop);
    if (findStored(id).isPresent()) {
      throw taken(id);
    }
    StreamDescriptor defined = define(id, spec);
    // Before the logs too, whose ids cost a write each.
    StreamRules.checkSize(defined);
    WalProfiles.check(storage, Map.of(), defined.options(), "stream " + id);
    StreamDescriptor stream = StreamRules.checkSize(withSettings(defined, defined.settings()));
    StreamCopies.check(storage, null, stream);
    tables.checkAvailable(stream);
    if (!records
        .update(key(id), current -> current.orElse(stream))
        .value()
        .ref()
        .equals(stream.ref())) {
      throw taken(id);
    }
    tables.update(stream);
    return stream;
  }

  /** A new stream with its columns, and no logs yet. */
  private StreamDescriptor define(StreamId id, StreamSpec spec) {
    Subject subject =
        ProducerSchemas.subjectName(id, spec.options()).map(Subject::named).orElse(null);
    StreamDescriptor blank =
        new StreamDescriptor(
            id,
            storage.newId(),
            List.of(),
            List.of(),
            spec.options(),
            spec.comment(),
            spec.attributes(),
            false,
            null,
            subject);
    if (subject == null) {
      StreamSchema schema = StreamSchema.create(ProducerSchemas.columns(id, spec));
      StreamOptions.check(id, spec.options(), schema);
      return blank.withSchema(schema);
    }
    StreamDescriptor stream = SubjectAdoption.begin(storage.registry(), blank);
    ProducerSchemas.checkDeclared(
        id, spec.columns(), StreamOptions.SUBJECT, stream.schema().columns());
    return stream;
  }

  @Override
  public StreamDescriptor alter(
      StreamId id, UnaryOperator<ColumnEdits> edit, UnaryOperator<StreamSettings> change) {
    StreamDescriptor stream =
        records
            .update(
                key(id),
                stored -> {
                  StreamDescriptor current =
                      stored.filter(found -> !found.dropping()).orElseThrow(() -> missing(id));
                  StreamSettings changed = change.apply(current.settings());
                  if (!changed.options().containsKey(StreamOptions.PARTITIONS.key())) {
                    throw INVALID.error(
                        "Cannot unset option 'partitions' of stream %s: it says how many there are. Set it to add some.",
                        id);
                  }
                  StreamOptions.check(id, changed.options(), current.schema());
                  StreamOptions.checkChange(id, current.options(), changed.options());
                  WalProfiles.check(storage, current.options(), changed.options(), "stream " + id);
                  StreamDescriptor altered =
                      StreamRules.checkSize(withSettings(withColumns(current, edit), changed));
                  StreamCopies.check(storage, current, altered);
                  tables.checkAvailable(altered);
                  return altered;
                })
            .value();
    storage.recent().forgetAll();
    tables.update(stream);
    return stream;
  }

  @Override
  public void drop(StreamId id) {
    StreamRef ref = records.find(key(id)).orElseThrow(() -> missing(id)).value().ref();
    finishDrop(
        records.update(
            key(id),
            stored ->
                stored
                    .filter(found -> found.ref().equals(ref))
                    .orElseThrow(() -> missing(id))
                    .asDropping()));
  }

  /** The stream as it is now. A write proves that the answer is not stale. */
  public StreamDescriptor confirm(StreamRef ref) {
    return known.change(ref, UnaryOperator.identity());
  }

  /** The streams whose drop has begun and not ended. */
  public List<StreamDescriptor> listDropping() {
    return namespaces.list().stream()
        .flatMap(namespace -> records.children(folder(namespace)).stream())
        .map(Documents.Stored::value)
        .filter(StreamDescriptor::dropping)
        .toList();
  }

  public List<Drop> listDropped() {
    return storage.metadata().children(DROPPED).stream()
        .map(
            entry ->
                new Drop(
                    StoredJson.read(
                        entry.value(),
                        StreamDescriptor.class,
                        "metadata record " + entry.key().path()),
                    entry.createdMillis()))
        .toList();
  }

  /** Ends the stream's drop, if one has begun. */
  public void finishDrop(StreamRef ref) {
    records
        .find(key(ref.id()))
        .filter(stored -> stored.value().ref().equals(ref) && stored.value().dropping())
        .ifPresent(this::finishDrop);
  }

  private void finishDrop(Documents.Stored<StreamDescriptor> stored) {
    StreamDescriptor stream = stored.value();
    stream.logs().forEach(log -> Fences.raise(storage, log));
    tables.drop(stream);
    // The only remaining record of which logs and folders were the stream's.
    records.put(droppedKey(stream.ref()), stream);
    storage.metadata().deleteIf(stored.key(), stored.version());
  }

  /** The stream with these settings, and with new logs for the partitions that it lacks. */
  private StreamDescriptor withSettings(StreamDescriptor stream, StreamSettings settings) {
    int partitions = StreamOptions.PARTITIONS.get(settings.options());
    List<Long> logIds = new ArrayList<>(stream.logIds());
    while (logIds.size() < partitions) {
      logIds.add(storage.metadata().put(LOG_ID_GENERATOR, new byte[0]).version());
    }
    Map<String, String> stated = new HashMap<>(settings.options());
    stated.put(StreamOptions.PARTITIONS.key(), Integer.toString(partitions));
    return stream.altered(logIds, settings.withOptions(stated));
  }

  private static StreamDescriptor withColumns(
      StreamDescriptor stream, UnaryOperator<ColumnEdits> edit) {
    List<Column> before = stream.schema().columns();
    List<Column> after = edit.apply(new ColumnEdits(before)).columns();
    if (after.equals(before)) {
      return stream;
    }
    if (stream.subject() != null) {
      throw INVALID.error(
          "Cannot alter the columns of stream %s: they come from subject '%s'. Register a new version of it in the schema registry.",
          stream.id(), stream.subject().name());
    }
    if (stream.option(StreamOptions.SCHEMA).isPresent()) {
      throw INVALID.error(
          "Cannot alter the columns of stream %s: they come from its option 'schema', which is fixed. Create another stream; one with a 'subject' can evolve.",
          stream.id());
    }
    try {
      StreamOptions.checkColumnChange(stream, after);
      return stream.withSchema(stream.history().next(after));
    } catch (LakestreamException e) {
      throw e.kind().error("Cannot alter stream %s. %s", stream.id(), e.getMessage());
    }
  }

  private LakestreamException missing(StreamId id) {
    return NOT_FOUND.error(
        "Stream %s does not exist in warehouse %s. Check the name and the warehouse, or create it first (CREATE TABLE in a lakestream catalog).",
        id, storage.objects().uri(""));
  }

  private static LakestreamException taken(StreamId id) {
    return ALREADY_EXISTS.error(
        "Stream %s already exists. Use it, drop it, or choose another name.", id);
  }

  static String folder(String namespace) {
    return "/lakestream/streams/" + URLEncoder.encode(namespace, UTF_8);
  }

  static Key droppedKey(StreamRef ref) {
    return Key.of(DROPPED + "/" + ref.incarnation());
  }

  static Key key(StreamId id) {
    return Key.of(folder(id.namespace()) + "/" + URLEncoder.encode(id.name(), UTF_8));
  }
}
