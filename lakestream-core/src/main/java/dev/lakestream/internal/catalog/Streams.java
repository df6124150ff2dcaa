package dev.lakestream.internal.catalog;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.schema.ColumnEdits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The streams of a warehouse. An attached warehouse refuses every change. */
public interface Streams {
  /** What a stream's name gains to name its dead-letter table. */
  String DEAD_LETTER_SUFFIX = "_dlt";

  /** For a new query, so it may ask a schema registry for the stream's newest columns. */
  Optional<StreamDescriptor> find(StreamId id);

  /** One that a listing gave, as {@link #find(StreamId)} gives it. Listings ask no registry. */
  StreamDescriptor forQuery(StreamDescriptor listed);

  /** Empty too if the name now belongs to another stream. */
  default Optional<StreamDescriptor> find(StreamRef ref) {
    return find(ref.id()).filter(stream -> stream.ref().equals(ref));
  }

  StreamDescriptor load(StreamId id);

  default StreamDescriptor load(StreamRef ref) {
    return find(ref)
        .orElseThrow(
            () ->
                LakestreamException.Kind.NOT_FOUND.error(
                    "Stream %s was dropped after this job or query began to use it. If it has been created again, start without the old state.",
                    ref.id()));
  }

  /** Whether its drop is on record. A stale read can fake an absence, but never this. */
  default boolean wasDropped(StreamRef ref) {
    return false;
  }

  List<StreamDescriptor> list(String namespace);

  List<StreamDescriptor> listAll();

  StreamDescriptor create(StreamId id, StreamSpec spec);

  /**
   * Changes its settings all at once. Raising {@code partitions} adds partitions. If another change
   * comes between, {@code change} is called again.
   */
  default StreamDescriptor alter(StreamId id, UnaryOperator<StreamSettings> change) {
    return alter(id, UnaryOperator.identity(), change);
  }

  /**
   * The same, together with a change of columns. Running writers go on with the version they know.
   */
  StreamDescriptor alter(
      StreamId id, UnaryOperator<ColumnEdits> edit, UnaryOperator<StreamSettings> change);

  /** Sets the options given and keeps the others. */
  default StreamDescriptor setOptions(StreamId id, Map<String, String> changes) {
    return alter(
        id,
        settings -> {
          Map<String, String> options = new HashMap<>(settings.options());
          options.putAll(changes);
          return settings.withOptions(options);
        });
  }

  /** Stops its writers, drops its tables and frees its name. The cleaner deletes its objects. */
  void drop(StreamId id);
}
