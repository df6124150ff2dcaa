package dev.lakestream.gcs.internal;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.HttpResponseException;
import com.google.cloud.ReadChannel;
import com.google.cloud.WriteChannel;
import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.Storage.BlobField;
import com.google.cloud.storage.Storage.BlobListOption;
import com.google.cloud.storage.Storage.BlobTargetOption;
import com.google.cloud.storage.StorageException;
import dev.lakestream.module.internal.Bucket;
import dev.lakestream.module.internal.BucketProvider.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** A bucket of Google Cloud Storage. */
final class GcsBucket implements Bucket {
  private static final int READ_BUFFER_BYTES = 64 << 10;

  /** The SDK would otherwise compress each request, whose bytes are mostly compressed already. */
  private static final BlobTargetOption AS_IT_IS = BlobTargetOption.disableGzipContent();

  private final Storage storage;
  private final Storage impatient;
  private final String bucket;
  private final int partSize;
  private final CountedRetries retries;

  GcsBucket(Storage storage, Storage impatient, Settings settings, CountedRetries retries) {
    this.storage = storage;
    this.impatient = impatient;
    this.bucket = settings.bucket();
    this.partSize = settings.partSize();
    this.retries = retries;
  }

  @Override
  public void probe(String prefix) {
    impatient.list(bucket, BlobListOption.prefix(prefix));
  }

  @Override
  public void put(String name, byte[] content, int length) {
    storage.create(info(name), content, 0, length, AS_IT_IS);
  }

  @Override
  public boolean create(String name, byte[] content) {
    try {
      storage.create(info(name), content, AS_IT_IS, BlobTargetOption.doesNotExist());
      return true;
    } catch (StorageException e) {
      if (e.getCode() == 412) {
        return false;
      }
      throw e;
    }
  }

  /** A resumable upload. Closing its channel commits it, so only a commit does that. */
  @Override
  public Parts startParts(String name) {
    WriteChannel channel = storage.writer(info(name));
    channel.setChunkSize(partSize);
    return new Parts() {
      @Override
      public void add(byte[] part, int length) throws IOException {
        ByteBuffer rest = ByteBuffer.wrap(part, 0, length);
        while (rest.hasRemaining()) {
          channel.write(rest);
        }
      }

      @Override
      public void commit() throws IOException {
        channel.close();
      }
    };
  }

  @Override
  public void read(String name, long position, long length, OutputStream target)
      throws IOException {
    try (ReadChannel channel = storage.reader(BlobId.of(bucket, name))) {
      // Unbuffered: it would allocate 2 MiB for each read.
      channel.setChunkSize(0);
      if (length != TO_THE_END) {
        channel.seek(position);
        channel.limit(position + length);
      }
      ByteBuffer buffer = ByteBuffer.allocate(READ_BUFFER_BYTES);
      while (retries.read(channel, buffer.clear()) >= 0) {
        target.write(buffer.array(), 0, buffer.position());
      }
    }
  }

  @Override
  public long size(String name) {
    Blob blob = storage.get(BlobId.of(bucket, name), Storage.BlobGetOption.fields(BlobField.SIZE));
    if (blob == null) {
      throw new StorageException(404, "No such object");
    }
    return sizeOf(blob);
  }

  @Override
  public List<Item> list(String prefix) {
    return storage
        .list(
            bucket,
            BlobListOption.prefix(prefix),
            BlobListOption.fields(BlobField.SIZE, BlobField.UPDATED))
        .streamAll()
        .map(
            blob ->
                new Item(
                    blob.getName(),
                    sizeOf(blob),
                    blob.getUpdateTimeOffsetDateTime().toInstant().toEpochMilli()))
        .toList();
  }

  @Override
  public List<String> listFolders(String prefix) {
    return storage
        .list(bucket, BlobListOption.prefix(prefix), BlobListOption.currentDirectory())
        .streamAll()
        .filter(Blob::isDirectory)
        .map(Blob::getName)
        .toList();
  }

  @Override
  public void delete(String name) {
    storage.delete(BlobId.of(bucket, name));
  }

  @Override
  public Optional<Refusal> findRefusal(Throwable failure) {
    if (failure instanceof StorageException answer && answer.getCode() >= 300) {
      return Optional.of(
          new Refusal(answer.getCode(), requireNonNullElse(answer.getMessage(), "")));
    }
    // Only the token server's answers come without a status around them.
    if (failure instanceof HttpResponseException answer) {
      int status = answer.getStatusCode();
      boolean mayPass = status >= 500 || status == 408 || status == 429;
      return Optional.of(new Refusal(mayPass ? status : 401, "(no token: HTTP " + status + ")"));
    }
    return Optional.empty();
  }

  @Override
  public long retries() {
    return retries.count();
  }

  /** The JSON client has no threads, and its connections are the JDK's. */
  @Override
  public void close() {}

  private BlobInfo info(String name) {
    return BlobInfo.newBuilder(bucket, name).build();
  }

  private static long sizeOf(Blob blob) {
    return requireNonNullElse(blob.getSize(), 0L);
  }
}
