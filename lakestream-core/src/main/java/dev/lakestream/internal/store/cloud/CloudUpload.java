package dev.lakestream.internal.store.cloud;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.module.internal.Bucket;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds at most one part. An object that fits in one takes a single request. */
final class CloudUpload implements ObjectStore.Upload {
  private final CloudCalls calls;
  private final String key;
  private final String name;
  private final int partSize;

  /** Null once the upload is over, and while a step runs: no commit may follow a failed one. */
  private @Nullable Bytes pending = new Bytes(0);

  private Bucket.@Nullable Parts parts;

  CloudUpload(CloudCalls calls, String key, int partSize) {
    this.calls = calls;
    this.key = key;
    this.name = calls.address().keys().path(key);
    this.partSize = partSize;
  }

  @Override
  public void write(byte[] source, int start, int length) {
    Objects.checkFromIndexSize(start, length, source.length);
    Bytes part = takePending();
    for (int next = start, end = start + length; next < end; ) {
      if (part.size() == partSize) {
        calls.run("write", key, () -> send(part));
        part.reset();
      }
      int count = Math.min(end - next, partSize - part.size());
      part.write(source, next, count);
      next += count;
    }
    pending = part;
  }

  @Override
  public void commit() {
    Bytes last = takePending();
    if (parts == null) {
      calls.run("write", key, () -> calls.bucket().put(name, last.array(), last.size()));
    } else {
      calls.run("write", key, () -> send(last).commit());
    }
  }

  @Override
  public void close() {
    pending = null;
    parts = null;
  }

  private Bucket.Parts send(Bytes part) throws IOException {
    if (parts == null) {
      parts = calls.bucket().startParts(name);
    }
    parts.add(part.array(), part.size());
    return parts;
  }

  private Bytes takePending() {
    Bytes part = pending;
    if (part == null) {
      throw new IllegalStateException(
          "The upload of " + calls.address().keys().uri(key) + " is over.");
    }
    pending = null;
    return part;
  }
}
