package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import java.util.List;
import java.util.Optional;

/**
 * A metadata record and an object that hold the warehouse's id and format version. They tie the two
 * stores together: with a mistyped prefix, a writer would index objects that no reader can find.
 */
public final class FormatMarker {
  private static final Key KEY = Key.of("/lakestream/warehouse");
  private static final String OBJECT = "lakestream.json";
  private static final String WAL_OBJECT = "wal/" + OBJECT;

  /**
   * @param complete set once the objects have been written
   * @param walApart whether the WAL has a store of its own, which then holds the id too
   */
  private record Marker(String id, boolean complete, boolean walApart) {}

  private record MarkerObject(String id) {}

  private FormatMarker() {}

  /**
   * Sets up a new warehouse. Fails on a newer format, and on stores that do not belong together.
   */
  public static void checkOrCreate(Storage storage) {
    storage.retrying(() -> pair(storage));
  }

  private static Marker pair(Storage storage) {
    Documents<Marker> markers = new Documents<>(storage, Marker.class);
    // In this order, as whoever wrote the object had written the record.
    Optional<String> objectId = findObjectId(storage, OBJECT);
    Optional<Marker> found = markers.find(KEY).map(Documents.Stored::value);
    if (found.isEmpty()) {
      refuseUrsa(storage);
    }
    if (found.isEmpty() && objectId.isPresent()) {
      throw mismatch(storage);
    }
    Marker marker =
        found.orElseGet(
            () ->
                markers
                    .update(
                        KEY,
                        current ->
                            current.orElseGet(
                                () -> new Marker(storage.newId(), false, hasWalApart(storage))))
                    .value());
    if (!marker.complete() && objectId.isEmpty()) {
      storage.objects().put(OBJECT, StoredJson.write(new MarkerObject(marker.id())));
    } else if (!objectId.or(() -> findObjectId(storage, OBJECT)).equals(Optional.of(marker.id()))) {
      throw mismatch(storage);
    }
    if (!marker.complete() && marker.walApart() && hasWalApart(storage)) {
      // Never over another warehouse's.
      storage.objects().putIfAbsent(WAL_OBJECT, StoredJson.write(new MarkerObject(marker.id())));
    }
    checkWal(storage, marker);
    if (!marker.complete()) {
      markers.put(KEY, new Marker(marker.id(), true, marker.walApart()));
    }
    return marker;
  }

  private static void checkWal(Storage storage, Marker marker) {
    if (marker.walApart() != hasWalApart(storage)) {
      throw marker.walApart()
          ? INVALID.error(
              "Option 'wal.location' is missing: warehouse %s was set up with its WAL in a place of its own. Set it to that place.",
              storage.objects().uri(""))
          : INVALID.error(
              "Cannot use option 'wal.location': warehouse %s was set up without it, and its WAL cannot move. Remove the option.",
              storage.objects().uri(""));
    }
    if (marker.walApart() && !findObjectId(storage, WAL_OBJECT).equals(Optional.of(marker.id()))) {
      throw INVALID.error(
          "Option 'wal.location' does not belong to warehouse %s: %s is missing or another warehouse's. Correct the option; each warehouse needs a WAL location of its own.",
          storage.objects().uri(""), storage.objects().uri(WAL_OBJECT));
    }
  }

  private static boolean hasWalApart(Storage storage) {
    return storage.objects() instanceof RoutedObjects routed && routed.hasWalApart();
  }

  /**
   * Says what keeps the two stores from being one warehouse, if anything. It writes nothing.
   *
   * @throws LakestreamException of kind {@code NOT_FOUND} if neither store has been set up
   */
  public static Optional<String> findFault(Storage storage) {
    Optional<String> objectId = findObjectId(storage, OBJECT);
    Marker marker =
        new Documents<>(storage, Marker.class).find(KEY).map(Documents.Stored::value).orElse(null);
    if (marker == null && objectId.isEmpty()) {
      throw NOT_FOUND.error(
          "There is no warehouse at %s. Check options 'warehouse' and 'metadata'; for an Ursa cluster, set 'mode' to 'attached'.",
          storage.objects().uri(""));
    }
    if (marker == null) {
      return Optional.of("The metadata store has no record " + KEY.path() + ".");
    }
    if (marker.complete()) {
      checkWal(storage, marker);
    }
    return objectId.map(marker.id()::equals).orElse(!marker.complete())
        ? Optional.empty()
        : Optional.of(
            "%s %s. For this metadata store it must hold %s."
                .formatted(
                    storage.objects().uri(OBJECT),
                    objectId.isEmpty() ? "does not exist" : "is another warehouse's",
                    new String(StoredJson.write(new MarkerObject(marker.id())), UTF_8)));
  }

  /** Fails if the metadata store is an owned warehouse's. */
  public static void refuseOwned(Storage storage) {
    if (storage.metadata().get(KEY).isPresent()) {
      throw INVALID.error(
          "Cannot attach: option 'metadata' names an owned warehouse's store, not an Ursa cluster's. Remove option 'mode'.");
    }
  }

  private static void refuseUrsa(Storage storage) {
    for (String folder :
        List.of("/stream-id/", "/admin/streams/default/", "/admin/streams/_namespaces/")) {
      if (!storage.metadata().startingWith(folder, 1).isEmpty()) {
        throw INVALID.error(
            "Cannot set up a warehouse: option 'metadata' names a store that holds an Ursa cluster's streams. Set 'mode' to 'attached' to use them, or give the warehouse a namespace of its own.");
      }
    }
  }

  private static Optional<String> findObjectId(Storage storage, String key) {
    try {
      return Optional.of(
          StoredJson.read(
                  storage.objects().get(key), MarkerObject.class, storage.objects().uri(key))
              .id());
    } catch (LakestreamException e) {
      if (e.kind() == LakestreamException.Kind.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static LakestreamException mismatch(Storage storage) {
    return INVALID.error(
        "Options 'warehouse' and 'metadata' do not belong together: %s was not set up with this metadata store. Correct the one that is wrong; a new warehouse needs both an unused location and an unused namespace.",
        storage.objects().uri(""));
  }
}
