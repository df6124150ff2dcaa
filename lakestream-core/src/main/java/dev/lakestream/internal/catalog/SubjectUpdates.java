package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.registry.SchemaRegistry.Version;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Brings a stream up to date with its subject: by compare-and-set on its record or, if it is
 * attached, in memory.
 */
record SubjectUpdates(Storage storage) {
  // The node that answers may be a little behind the one that the producer registered with.
  private static final long REGISTRY_LAG_MILLIS = 500;

  /** With the versions that the subject has now. Writes only if there is a new one. */
  StreamDescriptor catchUp(StreamDescriptor stream) {
    List<Version> listed = list(stream);
    return subjectOf(stream).versions().containsAll(listed)
        ? stream
        : change(stream, current -> SubjectAdoption.extend(storage.registry(), current, listed));
  }

  /**
   * The stream once it can tell whether that record's schema id is good. An id that is not the
   * subject's settles all that the partition holds so far, so a flood of them costs no more than
   * one does.
   */
  StreamDescriptor decide(StreamDescriptor known, int id, int partition, long offset) {
    StreamDescriptor stream = known.isAttached() ? known : reload(known);
    if (subjectOf(stream).canTell(id, partition, offset)) {
      return stream;
    }
    // Before the listing: a producer registers its schema, and only then writes with it.
    long end = Math.max(offset + 1, new LogIndex(storage, stream.log(partition)).fetchEndOffset());
    stream = catchUp(stream);
    if (subjectOf(stream).canTell(id, partition, offset)) {
      return stream;
    }
    storage.pause(REGISTRY_LAG_MILLIS);
    List<Version> listed = list(stream);
    return change(
        stream,
        current -> {
          StreamDescriptor extended = SubjectAdoption.extend(storage.registry(), current, listed);
          return extended.withSubject(subjectOf(extended).checked(partition, end));
        });
  }

  private List<Version> list(StreamDescriptor stream) {
    Subject subject = subjectOf(stream);
    List<Version> listed = storage.registry().versions(subject.name(), subject.versions());
    if (listed.isEmpty()) {
      // It may be the wrong registry, or one that is being restored.
      throw UNAVAILABLE.error(
          "Cannot look up new schemas of stream %s: the schema registry no longer has subject '%s'. Register it again, or check option 'schema-registry.url'.",
          stream.id(), subject.name());
    }
    return listed;
  }

  private StreamDescriptor reload(StreamDescriptor known) {
    KnownStreams records = new KnownStreams(storage);
    return records.withSchema(records.reload(known.ref()), known.schemas().size());
  }

  private StreamDescriptor change(StreamDescriptor stream, UnaryOperator<StreamDescriptor> step) {
    return stream.isAttached()
        ? step.apply(stream)
        : new KnownStreams(storage).change(stream.ref(), step);
  }

  private static Subject subjectOf(StreamDescriptor stream) {
    return requireNonNull(stream.subject());
  }
}
