package dev.lakestream.internal.store.s3;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.AbortMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** Holds at most one part in memory. An object that fits in one part takes a single request. */
final class S3Upload implements ObjectStore.Upload {
  private static final Logger LOG = LoggerFactory.getLogger(S3Upload.class);
  private static final int PRECONDITION_FAILED = 412;

  private final S3Bucket bucket;
  private final String key;
  private final String path;
  private final int partSize;
  private final boolean checksums;
  private final List<CompletedPart> parts = new ArrayList<>();

  private byte[] buffer = new byte[0];
  private int buffered;
  private @Nullable String uploadId;
  private boolean open = true;

  S3Upload(S3Bucket bucket, String key) {
    this.bucket = bucket;
    this.key = key;
    this.path = bucket.location().path(key);
    this.partSize = bucket.options().get(S3Options.PART_SIZE);
    this.checksums = bucket.options().get(S3Options.CHECKSUMS);
  }

  /** Writes and commits the whole object, without a copy if it fits in one part. */
  void put(byte[] content) {
    if (content.length <= partSize) {
      buffer = content;
      buffered = content.length;
    } else {
      write(content, 0, content.length);
    }
    commit();
  }

  /** Writes the whole object in one request. Returns false if the key had an object. */
  boolean putIfAbsent(byte[] content) {
    begin();
    buffer = content;
    buffered = content.length;
    PutObjectRequest request = wholeObject().ifNoneMatch("*").build();
    return send(
        () -> {
          try {
            bucket.client().putObject(request, body());
            return true;
          } catch (S3Exception e) {
            if (e.statusCode() == PRECONDITION_FAILED) {
              return false;
            }
            throw e;
          }
        });
  }

  @Override
  public void write(byte[] source, int start, int length) {
    Objects.checkFromIndexSize(start, length, source.length);
    begin();
    for (int done = 0; done < length; ) {
      if (buffered == partSize) {
        sendPart();
      }
      int count = Math.min(length - done, partSize - buffered);
      if (buffered + count > buffer.length) {
        long wanted = Math.max(buffered + count, 2L * buffer.length);
        buffer = Arrays.copyOf(buffer, (int) Math.min(wanted, partSize));
      }
      System.arraycopy(source, start + done, buffer, buffered, count);
      buffered += count;
      done += count;
    }
    open = true;
  }

  @Override
  public void commit() {
    begin();
    if (uploadId == null) {
      PutObjectRequest request = wholeObject().build();
      send(() -> bucket.client().putObject(request, body()));
      return;
    }
    sendPart();
    CompleteMultipartUploadRequest request =
        CompleteMultipartUploadRequest.builder()
            .bucket(bucket.name())
            .key(path)
            .uploadId(uploadId)
            .multipartUpload(upload -> upload.parts(parts))
            .build();
    send(() -> bucket.client().completeMultipartUpload(request));
    uploadId = null;
  }

  @Override
  public void close() {
    open = false;
    buffer = new byte[0];
    if (uploadId == null) {
      return;
    }
    AbortMultipartUploadRequest request =
        AbortMultipartUploadRequest.builder()
            .bucket(bucket.name())
            .key(path)
            .uploadId(uploadId)
            .build();
    uploadId = null;
    // A cancelled task is interrupted, and the SDK sends nothing from an interrupted thread.
    boolean interrupted = Thread.interrupted();
    try {
      bucket
          .calls()
          .run(
              "discard",
              key,
              failure -> false,
              () -> bucket.client().abortMultipartUpload(request));
    } catch (LakestreamException e) {
      LOG.warn("Parts of an unfinished upload stay until a lifecycle rule removes them", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A step that fails leaves the upload shut, so that no commit can follow with bytes missing. */
  private void begin() {
    if (!open) {
      throw new IllegalStateException("The upload of " + bucket.location().uri(key) + " is over.");
    }
    open = false;
  }

  private PutObjectRequest.Builder wholeObject() {
    return PutObjectRequest.builder()
        .bucket(bucket.name())
        .key(path)
        .checksumCRC32C(checksum())
        .serverSideEncryption(encryption())
        .ssekmsKeyId(kmsKey());
  }

  private void sendPart() {
    if (uploadId == null) {
      CreateMultipartUploadRequest request =
          CreateMultipartUploadRequest.builder()
              .bucket(bucket.name())
              .key(path)
              .checksumAlgorithm(checksums ? ChecksumAlgorithm.CRC32_C : null)
              .serverSideEncryption(encryption())
              .ssekmsKeyId(kmsKey())
              .build();
      uploadId = send(() -> bucket.client().createMultipartUpload(request)).uploadId();
    }
    int number = parts.size() + 1;
    String checksum = checksum();
    UploadPartRequest request =
        UploadPartRequest.builder()
            .bucket(bucket.name())
            .key(path)
            .uploadId(uploadId)
            .partNumber(number)
            .checksumCRC32C(checksum)
            .build();
    String etag = send(() -> bucket.client().uploadPart(request, body())).eTag();
    parts.add(
        CompletedPart.builder().partNumber(number).eTag(etag).checksumCRC32C(checksum).build());
    buffered = 0;
  }

  private <T> T send(S3Calls.Call<T> call) {
    return bucket.calls().run("write", key, call);
  }

  private RequestBody body() {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(buffer, 0, buffered), buffered, "application/octet-stream");
  }

  /** Sent as a header: the SDK would send it as a trailer, which fewer servers accept. */
  private @Nullable String checksum() {
    if (!checksums) {
      return null;
    }
    CRC32C crc = new CRC32C();
    crc.update(buffer, 0, buffered);
    return Base64.getEncoder()
        .encodeToString(ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array());
  }

  private @Nullable ServerSideEncryption encryption() {
    return switch (bucket.options().get(S3Options.SSE_TYPE)) {
      case NONE -> null;
      case S3 -> ServerSideEncryption.AES256;
      case KMS -> ServerSideEncryption.AWS_KMS;
    };
  }

  private @Nullable String kmsKey() {
    return bucket.options().text(S3Options.SSE_KEY).orElse(null);
  }
}
