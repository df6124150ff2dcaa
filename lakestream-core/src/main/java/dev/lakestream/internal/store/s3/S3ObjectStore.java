package dev.lakestream.internal.store.s3;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage.Sleeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.DeleteObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Objects under a prefix of an S3 bucket. */
public final class S3ObjectStore implements ObjectStore {
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(4);

  private final AwsSession session;
  private final S3Bucket bucket;

  private S3ObjectStore(AwsSession session, S3Bucket bucket) {
    this.session = session;
    this.bucket = bucket;
  }

  /**
   * Fails within seconds, naming the option, if the bucket cannot be reached and read.
   *
   * @param warehouseUri {@code s3://bucket/prefix} or {@code s3a://bucket/prefix}
   * @param options see {@link S3Options}
   */
  public static S3ObjectStore open(String warehouseUri, Map<String, String> options) {
    return open(warehouseUri, options, Thread::sleep);
  }

  static S3ObjectStore open(String warehouseUri, Map<String, String> given, Sleeper sleeper) {
    S3Location location = S3Location.parse(warehouseUri);
    S3Options options = new S3Options(given);
    AwsSession session = new AwsSession(given);
    try {
      S3Calls calls = new S3Calls(location, options, sleeper);
      S3ObjectStore store =
          new S3ObjectStore(
              session, new S3Bucket(newClient(session, options), location, options, calls));
      store.probe();
      return store;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public Upload create(String key) {
    return new S3Upload(bucket, key);
  }

  @Override
  public void put(String key, byte[] content) {
    try (S3Upload upload = new S3Upload(bucket, key)) {
      upload.put(content);
    }
  }

  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    try (S3Upload upload = new S3Upload(bucket, key)) {
      return upload.putIfAbsent(content) || Arrays.equals(get(key), content);
    }
  }

  @Override
  public byte[] get(String key) {
    return S3Download.whole(bucket, key);
  }

  @Override
  public byte[] get(String key, long position, int length) {
    if (position < 0 || length < 0 || position + length < 0) {
      throw S3Download.tooShort(uri(key), position, length);
    }
    if (length > 0) {
      return S3Download.range(bucket, key, position, length);
    }
    // HTTP has no empty range.
    long size =
        findSize(key).orElseThrow(() -> NOT_FOUND.error("Object %s does not exist.", uri(key)));
    if (position > size) {
      throw S3Download.tooShort(uri(key), position, length);
    }
    return new byte[0];
  }

  @Override
  public OptionalLong findSize(String key) {
    HeadObjectRequest request =
        HeadObjectRequest.builder().bucket(bucket.name()).key(path(key)).build();
    return bucket.calls().run("read", key, () -> head(request));
  }

  @Override
  public List<Listed> list(String folder) {
    ListObjectsV2Request.Builder request =
        ListObjectsV2Request.builder()
            .bucket(bucket.name())
            .prefix(bucket.location().folderPath(folder));
    List<Listed> found = new ArrayList<>();
    ListObjectsV2Response page;
    do {
      page = bucket.calls().run("list", folder, () -> client().listObjectsV2(request.build()));
      for (S3Object object : page.contents()) {
        // Consoles and Hadoop mark folders with empty objects.
        if (!object.key().endsWith("/")) {
          String key = object.key().substring(bucket.location().prefix().length());
          found.add(new Listed(key, object.size(), object.lastModified().toEpochMilli()));
        }
      }
      request.continuationToken(page.nextContinuationToken());
    } while (Boolean.TRUE.equals(page.isTruncated()));
    return found;
  }

  @Override
  public List<String> listFolders(String folder) {
    ListObjectsV2Request.Builder request =
        ListObjectsV2Request.builder()
            .bucket(bucket.name())
            .prefix(bucket.location().folderPath(folder))
            .delimiter("/");
    List<String> found = new ArrayList<>();
    ListObjectsV2Response page;
    do {
      page = bucket.calls().run("list", folder, () -> client().listObjectsV2(request.build()));
      for (CommonPrefix below : page.commonPrefixes()) {
        String path = below.prefix();
        found.add(path.substring(bucket.location().prefix().length(), path.length() - 1));
      }
      request.continuationToken(page.nextContinuationToken());
    } while (Boolean.TRUE.equals(page.isTruncated()));
    return found;
  }

  @Override
  public void delete(String key) {
    DeleteObjectRequest request =
        DeleteObjectRequest.builder().bucket(bucket.name()).key(path(key)).build();
    bucket.calls().run("delete", key, () -> client().deleteObject(request));
  }

  @Override
  public String uri(String key) {
    return bucket.location().uri(key);
  }

  @Override
  public long retries() {
    return bucket.calls().retries();
  }

  @Override
  public void close() {
    session.close();
  }

  private OptionalLong head(HeadObjectRequest request) {
    try {
      return OptionalLong.of(client().headObject(request).contentLength());
    } catch (NoSuchKeyException e) {
      return OptionalLong.empty();
    }
  }

  /**
   * Asks for an object that cannot exist. Being told so takes just the rights of a reader, and a
   * GET is refused with a reason, which a HEAD is not. A server that asks us to slow down is the
   * right one, so that alone is waited out.
   */
  private void probe() {
    GetObjectRequest request =
        GetObjectRequest.builder()
            .bucket(bucket.name())
            .key(path("probe-" + UUID.randomUUID()))
            .overrideConfiguration(settings -> settings.apiCallTimeout(PROBE_TIMEOUT))
            .build();
    if (!bucket.calls().run("open", "", S3Failures::isThrottling, () -> isMissing(request))) {
      throw S3Failures.notS3(uri(""));
    }
  }

  private boolean isMissing(GetObjectRequest request) {
    try {
      S3Download.open(client(), request).abort();
      return false;
    } catch (NoSuchKeyException e) {
      return true;
    }
  }

  private S3Client client() {
    return bucket.client();
  }

  private String path(String key) {
    return bucket.location().path(key);
  }

  private static S3Client newClient(AwsSession session, S3Options options) {
    S3ClientBuilder builder =
        S3Client.builder()
            .forcePathStyle(options.get(S3Options.PATH_STYLE))
            // Uploads bring their own checksum, and what we read has checksums inside.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            // Waiting for "100 Continue" would add a round trip to every append.
            .serviceConfiguration(
                s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false));
    options.address(S3Options.ENDPOINT).ifPresent(builder::endpointOverride);
    return session.client(
        builder,
        ClientOverrideConfiguration.builder().retryStrategy(AwsRetryStrategy.doNotRetry()));
  }
}
