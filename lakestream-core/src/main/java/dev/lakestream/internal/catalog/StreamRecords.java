package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.store.Children;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * An owned warehouse's stream records, one by one, so that a damaged one hides no other. It asks no
 * schema registry, and so writes nothing.
 */
public final class StreamRecords {
  private static final int LOOKS_FOR_A_LISTED_STREAM = 5;

  private final Storage storage;

  public StreamRecords(Storage storage) {
    this.storage = storage;
  }

  /** Of every record, even one that is unreadable or whose drop has begun. */
  public List<StreamId> listIds() {
    Set<String> namespaces = new TreeSet<>(Set.of(StreamId.DEFAULT_NAMESPACE));
    Children.of(storage, OwnedNamespaces.FOLDER).forEach(entry -> namespaces.add(name(entry)));
    List<StreamId> ids = new ArrayList<>();
    for (String namespace : namespaces) {
      Children.of(storage, OwnedStreams.folder(namespace))
          .forEach(entry -> ids.add(new StreamId(namespace, name(entry))));
    }
    return ids;
  }

  public static Key key(StreamId id) {
    return OwnedStreams.key(id);
  }

  /** Fails as {@code CORRUPT} unless the record describes a stream that can be used. */
  public Optional<StreamDescriptor> find(StreamId id) {
    return storage
        .retrying(() -> new Documents<>(storage, StreamDescriptor.class).find(key(id)))
        .map(stored -> checked(id, stored.value()));
  }

  /** The same for one that a listing has shown, whose absence is first taken for a stale read. */
  public Optional<StreamDescriptor> findListed(StreamId id) {
    Optional<StreamDescriptor> found = find(id);
    for (int looks = 1; found.isEmpty() && looks < LOOKS_FOR_A_LISTED_STREAM; looks++) {
      storage.pause(25L << looks);
      found = find(id);
    }
    return found;
  }

  /** Whether its drop has begun. A stale read can fake a no, but never a yes. */
  public boolean isDropped(StreamRef ref) {
    return find(ref.id()).filter(found -> found.ref().equals(ref) && found.dropping()).isPresent()
        || storage.retrying(() -> storage.metadata().get(OwnedStreams.droppedKey(ref))).isPresent();
  }

  private static StreamDescriptor checked(StreamId id, StreamDescriptor stream) {
    if (!id.equals(stream.id()) || stream.incarnation() == null || stream.schemas().isEmpty()) {
      throw damaged(id, "it lacks its name, its incarnation or its columns.");
    }
    try {
      StreamOptions.check(id, stream.options(), stream.schema());
    } catch (LakestreamException e) {
      throw damaged(id, String.valueOf(e.getMessage()));
    }
    int partitions = stream.option(StreamOptions.PARTITIONS);
    if (stream.partitionCount() != partitions || Set.copyOf(stream.logIds()).size() != partitions) {
      throw damaged(id, "it does not have one log for each partition.");
    }
    return stream;
  }

  private static LakestreamException damaged(StreamId id, String cause) {
    return CORRUPT.error("The record of stream %s is damaged: %s", id, cause);
  }

  private static String name(MetadataStore.Entry entry) {
    return URLDecoder.decode(entry.key().name(), UTF_8);
  }
}
