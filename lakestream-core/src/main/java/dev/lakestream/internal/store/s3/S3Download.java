package dev.lakestream.internal.store.s3;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.sync.ResponseTransformer;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** One read of an object or a range. If a response is cut short, it asks only for the rest. */
final class S3Download {
  private static final int WHOLE = -1;
  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  private final S3Bucket bucket;
  private final String key;
  private final long position;
  private final int length;

  private byte[] content = new byte[0];
  private int received;
  private @Nullable String etag;

  private S3Download(S3Bucket bucket, String key, long position, int length) {
    this.bucket = bucket;
    this.key = key;
    this.position = position;
    this.length = length;
  }

  static byte[] whole(S3Bucket bucket, String key) {
    return new S3Download(bucket, key, 0, WHOLE).read();
  }

  static byte[] range(S3Bucket bucket, String key, long position, int length) {
    return new S3Download(bucket, key, position, length).read();
  }

  static LakestreamException tooShort(String uri, long position, int length) {
    return CORRUPT.error("Object %s does not hold %d bytes at position %d.", uri, length, position);
  }

  private byte[] read() {
    boolean complete;
    do {
      complete = bucket.calls().run("read", key, this::fetchRest);
    } while (!complete);
    return content;
  }

  /** A response that brought some bytes is progress, so it uses up none of the retries. */
  private boolean fetchRest() throws IOException {
    int before = received;
    ResponseInputStream<GetObjectResponse> body = request();
    try {
      accept(body.response());
      while (received < content.length) {
        int count = body.read(content, received, content.length - received);
        if (count < 0) {
          throw new EOFException("The response ended after " + received + " bytes");
        }
        received += count;
      }
      body.close();
      return true;
    } catch (IOException e) {
      body.abort();
      if (received == before) {
        throw e;
      }
      bucket.calls().countRetry(key, e);
      return received == content.length;
    } catch (RuntimeException e) {
      // Closing would first read all that is left.
      body.abort();
      throw e;
    }
  }

  /** Without the SDK's timer for unread bodies, whose thread would outlive the client. */
  static ResponseInputStream<GetObjectResponse> open(S3Client client, GetObjectRequest request) {
    return client.getObject(request, ResponseTransformer.toInputStream(Duration.ZERO));
  }

  private ResponseInputStream<GetObjectResponse> request() throws IOException {
    GetObjectRequest.Builder request =
        GetObjectRequest.builder().bucket(bucket.name()).key(bucket.location().path(key));
    if (received > 0) {
      request.range(range(content.length)).ifMatch(etag);
    } else if (length != WHOLE) {
      request.range(range(length));
    }
    try {
      return open(bucket.client(), request.build());
    } catch (S3Exception e) {
      if (received > 0 && (e.statusCode() == 412 || e.statusCode() == 416)) {
        received = 0;
        throw new IOException("The object was replaced during the read", e);
      }
      if (e.statusCode() == 416) {
        throw tooShort(uri(), position, length);
      }
      throw e;
    }
  }

  private String range(int total) {
    return "bytes=" + (position + received) + "-" + (position + total - 1);
  }

  private void accept(GetObjectResponse response) {
    Long size = response.contentLength();
    boolean ranged = received > 0 || length != WHOLE;
    String start = "bytes " + (position + received) + "-";
    if (size == null || (ranged && !String.valueOf(response.contentRange()).startsWith(start))) {
      throw S3Failures.notS3(uri());
    }
    if (received > 0) {
      return;
    }
    if (size == 0 && "\"\"".equals(response.eTag())) {
      // How SeaweedFS answers for a folder.
      throw NOT_FOUND.error("Object %s does not exist.", uri());
    }
    if (length != WHOLE && size != length) {
      throw tooShort(uri(), position, length);
    }
    if (size > MAX_ARRAY_LENGTH) {
      throw CORRUPT.error("Object %s has %d bytes, too many to read whole.", uri(), size);
    }
    content = new byte[size.intValue()];
    etag = response.eTag();
  }

  private String uri() {
    return bucket.location().uri(key);
  }
}
