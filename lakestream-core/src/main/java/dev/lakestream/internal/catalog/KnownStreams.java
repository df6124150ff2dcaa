package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The records of an owned warehouse's streams, for a caller that has seen the stream. An answer
 * that lacks it, or a part of it, may then only be an old one.
 */
public final class KnownStreams {
  private final Storage storage;
  private final Documents<StreamDescriptor> records;

  public KnownStreams(Storage storage) {
    this.storage = storage;
    this.records = new Documents<>(storage, StreamDescriptor.class);
  }

  /** The stream, loaded again if it lacks a partition that somebody else has seen. */
  public StreamDescriptor withPartition(StreamDescriptor stream, int partition) {
    return reach(stream, found -> partition < found.partitionCount(), "partition " + partition);
  }

  /** The same for a schema version. */
  StreamDescriptor withSchema(StreamDescriptor stream, int version) {
    return reach(stream, found -> version <= found.schemas().size(), "schema version " + version);
  }

  private StreamDescriptor reach(
      StreamDescriptor stream, Predicate<StreamDescriptor> isNewEnough, String part) {
    return isNewEnough.test(stream)
        ? stream
        : storage.retrying(
            () ->
                Optional.of(reload(stream.ref()))
                    .filter(isNewEnough)
                    .orElseThrow(
                        () ->
                            UNAVAILABLE.error(
                                "Stream %s has records of %s, which the metadata store does not show. Try again.",
                                stream.id(), part)));
  }

  StreamDescriptor reload(StreamRef ref) {
    return find(ref).orElseThrow(() -> dropped(ref));
  }

  /**
   * Gives one that is being dropped too, and is empty only if the drop is on record. Callers pass
   * over a dropped stream, which a run of old answers must never make them do.
   */
  Optional<StreamDescriptor> find(StreamRef ref) {
    Sighting last = storage.insist(() -> look(ref), Sighting::isConclusive);
    if (!last.isConclusive()) {
      throw NOT_FOUND.error(
          "The metadata store shows neither stream %s as this job or query knows it, nor its drop. If the state is from another warehouse, start without it. Otherwise try again.",
          ref.id());
    }
    return last.stream();
  }

  private record Sighting(Optional<StreamDescriptor> stream, boolean isConclusive) {}

  private Sighting look(StreamRef ref) {
    Optional<StreamDescriptor> found =
        records
            .find(OwnedStreams.key(ref.id()))
            .map(Documents.Stored::value)
            .filter(stream -> stream.ref().equals(ref));
    return new Sighting(found, found.isPresent() || wasDropped(ref));
  }

  /** Changes the record by compare-and-set. {@code step} may be given its own earlier result. */
  StreamDescriptor change(StreamRef ref, UnaryOperator<StreamDescriptor> step) {
    return storage.retrying(
        () ->
            records
                .update(OwnedStreams.key(ref.id()), stored -> step.apply(live(ref, stored)))
                .value());
  }

  private StreamDescriptor live(StreamRef ref, Optional<StreamDescriptor> stored) {
    Optional<StreamDescriptor> own = stored.filter(found -> found.ref().equals(ref));
    if (own.isEmpty() && !wasDropped(ref)) {
      throw UNAVAILABLE.error("The metadata store does not show stream %s. Try again.", ref.id());
    }
    return own.filter(found -> !found.dropping()).orElseThrow(() -> dropped(ref));
  }

  boolean wasDropped(StreamRef ref) {
    return records.find(OwnedStreams.droppedKey(ref)).isPresent();
  }

  private static LakestreamException dropped(StreamRef ref) {
    return NOT_FOUND.error(
        "Stream %s was dropped while in use. If it has been created again, start anew on the new stream.",
        ref.id());
  }
}
