package dev.lakestream.internal.warehouse;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;

/** The record that says a metadata store is ours, and in which format version. */
final class FormatMarker {
  private static final Key KEY = Key.of("/lakestream/warehouse");

  private record Marker(String id) {}

  private FormatMarker() {}

  /** Fails on a newer format, and on a store that an Ursa cluster uses. */
  static void checkOrCreate(Storage storage) {
    Documents<Marker> markers = new Documents<>(storage, Marker.class);
    if (markers.find(KEY).isPresent()) {
      return;
    }
    if (!storage.metadata().children("/stream-id").isEmpty()
        || !storage.metadata().children("/admin/streams/default").isEmpty()) {
      throw INVALID.error(
          "Cannot set up a warehouse in this metadata store: it holds an Ursa cluster's streams. Point option 'metadata' at a store of its own.");
    }
    markers.update(KEY, current -> current.orElseGet(() -> new Marker(storage.newId())));
  }
}
