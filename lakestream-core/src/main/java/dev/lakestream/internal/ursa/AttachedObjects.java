package dev.lakestream.internal.ursa;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.ObjectStore;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's WAL and compacted prefixes as one store, in which only new WAL objects can be made.
 */
public final class AttachedObjects implements ObjectStore {
  static final String COMPACTED = "compacted/";
  private static final String WAL = WalSection.objectKey("");

  private final ObjectStore wal;
  private final @Nullable ObjectStore compacted;

  /** {@code compacted} is null if the user has not said where it is. */
  public AttachedObjects(ObjectStore wal, @Nullable ObjectStore compacted) {
    this.wal = wal;
    this.compacted = compacted;
  }

  @Override
  public Upload create(String key) {
    return wal.create(walKey(key));
  }

  @Override
  public void put(String key, byte[] content) {
    wal.put(walKey(key), content);
  }

  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    return wal.putIfAbsent(walKey(key), content);
  }

  @Override
  public byte[] get(String key) {
    return storeOf(key).get(within(key));
  }

  @Override
  public byte[] get(String key, long position, int length) {
    return storeOf(key).get(within(key), position, length);
  }

  @Override
  public OptionalLong findSize(String key) {
    return storeOf(key).findSize(within(key));
  }

  @Override
  public List<Listed> list(String folder) {
    throw Refusals.of("list " + folder);
  }

  @Override
  public void delete(String key) {
    throw Refusals.of("delete " + uri(key));
  }

  @Override
  public String uri(String key) {
    return storeOf(key).uri(within(key));
  }

  @Override
  public long retries() {
    return wal.retries() + (compacted == null ? 0 : compacted.retries());
  }

  /** Does nothing: whoever opened the two stores closes them. */
  @Override
  public void close() {}

  private ObjectStore storeOf(String key) {
    if (!key.startsWith(COMPACTED)) {
      return wal;
    }
    if (compacted == null) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot read %s: the cluster has compacted these records. Set option 'ursa.compacted' to its compaction bucket and prefix.",
          within(key));
    }
    return compacted;
  }

  private static String walKey(String key) {
    if (!key.startsWith(WAL)) {
      throw Refusals.of("write " + key);
    }
    return within(key);
  }

  private static String within(String key) {
    return key.substring(key.indexOf('/') + 1);
  }
}
