package dev.lakestream.internal.store.cloud;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.module.ModuleCalls;
import dev.lakestream.internal.store.KeyPrefix;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.module.internal.Bucket;
import dev.lakestream.module.internal.BucketProvider;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;

/** Objects under a prefix of a module's bucket. */
final class CloudObjectStore implements ObjectStore {
  /** A length may come from a damaged record, so more is allocated only as it arrives. */
  private static final int MAX_ALLOCATED_AHEAD = 32 << 20;

  private final CloudCalls calls;
  private final Bucket bucket;
  private final KeyPrefix keys;
  private final int partSize;

  private CloudObjectStore(CloudCalls calls) {
    this.calls = calls;
    this.bucket = calls.bucket();
    this.keys = calls.address().keys();
    this.partSize = calls.options().partSize();
  }

  static ObjectStore open(CloudAddress address, CloudOptions options) {
    BucketProvider provider =
        ModuleCalls.newProvider(address.cloud().module(), BucketProvider.class);
    BucketProvider.Settings settings = options.settings(address);
    Bucket bucket =
        ModuleCalls.call(() -> CloudCalls.inModule(provider, () -> provider.open(settings)));
    CloudObjectStore store = new CloudObjectStore(new CloudCalls(bucket, address, options));
    try {
      store.calls.run("open", "", store::probe);
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public Upload create(String key) {
    return new CloudUpload(calls, key, partSize);
  }

  @Override
  public void put(String key, byte[] content) {
    if (content.length > partSize) {
      ObjectStore.super.put(key, content);
    } else {
      calls.run("write", key, () -> bucket.put(keys.path(key), content, content.length));
    }
  }

  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    return calls.call("write", key, () -> bucket.create(keys.path(key), content))
        || Arrays.equals(get(key), content);
  }

  @Override
  public byte[] get(String key) {
    return calls.call("read", key, () -> read(key, 0, Bucket.TO_THE_END));
  }

  @Override
  public byte[] get(String key, long position, int length) {
    if (position < 0 || length < 0 || position + length < 0) {
      throw tooShort(key, position, length);
    }
    // HTTP has no empty range.
    if (length == 0 && position > size(key)) {
      throw tooShort(key, position, length);
    }
    byte[] content =
        length == 0 ? new byte[0] : calls.call("read", key, () -> read(key, position, length));
    if (content.length != length) {
      throw tooShort(key, position, length);
    }
    return content;
  }

  @Override
  public OptionalLong findSize(String key) {
    try {
      return OptionalLong.of(size(key));
    } catch (LakestreamException e) {
      if (e.kind() == LakestreamException.Kind.NOT_FOUND) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }

  @Override
  public List<Listed> list(String folder) {
    String path = keys.folderPath(folder);
    return calls.call("list", folder, () -> bucket.list(path)).stream()
        // Some servers ignore a prefix that has a semicolon, and the cleaner trusts this list.
        .filter(item -> item.name().startsWith(path))
        // Consoles and Hadoop mark folders with empty objects.
        .filter(item -> !item.name().endsWith("/"))
        .map(item -> new Listed(keyOf(item.name()), item.size(), item.modifiedMillis()))
        .toList();
  }

  @Override
  public List<String> listFolders(String folder) {
    String path = keys.folderPath(folder);
    return calls.call("list", folder, () -> bucket.listFolders(path)).stream()
        .filter(name -> name.startsWith(path))
        .map(name -> keyOf(name.substring(0, name.length() - 1)))
        .toList();
  }

  @Override
  public void delete(String key) {
    calls.run("delete", key, () -> bucket.delete(keys.path(key)));
  }

  @Override
  public String uri(String key) {
    return keys.uri(key);
  }

  @Override
  public long retries() {
    return bucket.retries();
  }

  @Override
  public void close() {
    bucket.close();
  }

  /**
   * Lists an empty folder, which takes just a reader's rights and tells a missing bucket from a
   * missing object. A server that asks us to slow down is the right one, so that is waited out.
   */
  private void probe() {
    String nothing = keys.folderPath("probe-" + UUID.randomUUID());
    try {
      bucket.probe(nothing);
    } catch (RuntimeException e) {
      if (!calls.isRefusal(e, 429) && !calls.isRefusal(e, 503)) {
        throw e;
      }
      bucket.list(nothing);
    }
  }

  private byte[] read(String key, long position, long length) throws IOException {
    Bytes content = new Bytes((int) Math.max(0, Math.min(length, MAX_ALLOCATED_AHEAD)));
    try {
      bucket.read(keys.path(key), position, length, content);
    } catch (IOException | RuntimeException e) {
      if (length == Bucket.TO_THE_END || !calls.isRefusal(e, 416)) {
        throw e;
      }
    }
    return content.exactArray();
  }

  private long size(String key) {
    return calls.call("read", key, () -> bucket.size(keys.path(key)));
  }

  private String keyOf(String name) {
    return name.substring(keys.prefix().length());
  }

  private LakestreamException tooShort(String key, long position, int length) {
    return CORRUPT.error(
        "Object %s does not hold %d bytes at position %d.", uri(key), length, position);
  }
}
