package dev.lakestream.internal.clean;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * When each object of one scope was first seen unreferenced, kept in a manifest.
 *
 * <p>Of two cleaners the last to write wins. That can only lose a sighting, which delays a delete,
 * or bring back an earlier true one. Sightings say when to delete; a proof says whether.
 */
final class Sightings {
  static final String FOLDER = "manifests/cleaner";

  private final Pass pass;
  private final Storage storage;
  private final String key;

  private record Manifest(Map<String, Long> firstSeenMillis) {}

  Sightings(Pass pass, String scope) {
    this.pass = pass;
    this.storage = pass.storage();
    this.key = FOLDER + "/" + scope;
  }

  /**
   * Notes the objects that are unreferenced now, forgets all others, and deletes those whose grace
   * period has passed.
   *
   * @param prove gives those of its objects that nothing can need again, even if reads were stale
   */
  void collect(List<Listed> unreferenced, UnaryOperator<List<Listed>> prove) {
    collect(unreferenced, prove, object -> storage.objects().delete(object.key()));
  }

  /** The same for what is not in the object store. */
  void collect(
      List<Listed> unreferenced, UnaryOperator<List<Listed>> prove, Consumer<Listed> delete) {
    Map<String, Long> before = fetch();
    Map<String, Long> after = new TreeMap<>();
    long now = storage.now();
    unreferenced.forEach(object -> after.put(object.key(), before.getOrDefault(object.key(), now)));
    long cutOff = pass.cutOffMillis();
    List<Listed> due =
        unreferenced.stream().filter(o -> before.getOrDefault(o.key(), now) <= cutOff).toList();
    try {
      List<Listed> garbage = due.isEmpty() ? due : prove.apply(due);
      pass.delete(garbage, delete);
      garbage.forEach(object -> after.remove(object.key()));
    } finally {
      if (!after.equals(before)) {
        store(after);
      }
    }
  }

  private Map<String, Long> fetch() {
    try {
      return Manifests.read(storage, key, Manifest.class).firstSeenMillis();
    } catch (LakestreamException e) {
      return switch (e.kind()) {
        // Without its sightings, the grace period starts again.
        case NOT_FOUND, CORRUPT -> Map.of();
        default -> throw e;
      };
    }
  }

  private void store(Map<String, Long> sightings) {
    if (sightings.isEmpty()) {
      storage.objects().delete(key);
    } else {
      Manifests.write(storage, key, new Manifest(sightings));
    }
  }
}
