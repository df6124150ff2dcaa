package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Children;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.FormatMarker;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks the format marker, and that the metadata records which no other check needs can be read.
 */
final class RecordCheck {
  private static final List<String> SHARED_FOLDERS =
      List.of("namespaces", "dropped", "writers", "writes", "decisions");

  /** Any of our records is at least this. */
  private record Versioned() {}

  private final Storage storage;

  RecordCheck(Storage storage) {
    this.storage = storage;
  }

  List<Finding> checkMarker() {
    Optional<String> fault;
    try {
      fault = storage.retrying(() -> FormatMarker.findFault(storage));
    } catch (LakestreamException e) {
      if (e.kind() != CORRUPT) {
        throw e;
      }
      fault = Optional.of(new Reading<>(null, e).problem());
    }
    Repair repair =
        new Repair(
            "Correct option 'warehouse' or 'metadata' if one is wrong. Otherwise restore the marker from a backup.",
            null);
    return fault.stream()
        .map(problem -> new Finding(Fault.FORMAT_MARKER, Place.WAREHOUSE, problem, repair))
        .toList();
  }

  /** One of these that is unreadable stops listings, commits or the cleaner for all streams. */
  void checkShared(Looks looks) {
    for (String folder : SHARED_FOLDERS) {
      for (MetadataStore.Entry entry : Children.of(storage, "/lakestream/" + folder)) {
        if (Reading.of(
                storage, () -> StoredJson.read(entry.value(), Versioned.class, entry.key().path()))
            .failed()) {
          looks.run(() -> check(entry.key(), Place.WAREHOUSE, Repair.RESTORE_RECORD));
        }
      }
    }
  }

  List<Finding> checkOf(StreamDescriptor stream) {
    Place place = Place.of(stream.id());
    List<Finding> findings = new ArrayList<>();
    for (Key key : notesOf(stream)) {
      findings.addAll(check(key, place, Repair.repairMetadata(stream.id())));
    }
    findings.addAll(
        check(Key.of("/lakestream/replays/" + stream.incarnation()), place, Repair.RESTORE_RECORD));
    return findings;
  }

  /** The job's notes on a stream, which it makes again if they are deleted. */
  List<Key> notesOf(StreamDescriptor stream) {
    List<Key> keys =
        new ArrayList<>(List.of(Key.of("/lakestream/settled/" + stream.incarnation())));
    Children.of(storage, "/lakestream/errors/" + stream.incarnation())
        .forEach(entry -> keys.add(entry.key()));
    return keys;
  }

  boolean isUnreadable(Key key) {
    return read(key).failed();
  }

  private List<Finding> check(Key key, Place place, Repair repair) {
    return read(key).toFindings(Fault.UNREADABLE_RECORD, place.at(key.path()), repair);
  }

  private Reading<?> read(Key key) {
    return Reading.of(storage, () -> new Documents<>(storage, Versioned.class).find(key));
  }
}
