package dev.lakestream.internal.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.sun.net.httpserver.HttpServer;
import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.ObjectStore.Upload;
import dev.lakestream.testing.servers.FaultyHttpProxy.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

class S3RequestsTest extends ProxiedStoreTest {
  private static final int PART = 5 << 20;
  private static final String[] SMALL_PARTS = {"s3.multipart.part-size-bytes", "" + PART};
  private static final String CHECKSUM = "x-amz-checksum-crc32c";
  private static final String ROLE = "arn:aws:iam::123456789012:role/lake";
  private static final String ASSUMED =
      """
      <AssumeRoleResponse><AssumeRoleResult><Credentials>
      <AccessKeyId>ASSUMED</AccessKeyId><SecretAccessKey>hush</SecretAccessKey>
      <SessionToken>role-token</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
      </Credentials></AssumeRoleResult></AssumeRoleResponse>""";

  private final List<String> stsRequests = new CopyOnWriteArrayList<>();
  private HttpServer sts;

  @AfterEach
  void stopSts() {
    if (sts != null) {
      sts.stop(0);
    }
  }

  @Test
  void sendsAChecksumUnlessToldNotTo() {
    try (ObjectStore with = open();
        ObjectStore without = open("s3.checksum-enabled", "false")) {
      with.put("a", "123456789".getBytes(UTF_8));
      without.put("b", random(9));
    }
    // The standard's check value, E3069283.
    assertThat(requests("PUT").get(0).headers()).containsEntry(CHECKSUM, "4waSgw==");
    assertThat(requests("PUT").get(1).headers().keySet()).noneMatch(h -> h.contains("checksum"));
  }

  @Test
  void sendsEachPartOnceItIsFull() {
    byte[] content = random(2 * PART + 7);
    try (ObjectStore store = open(SMALL_PARTS);
        Upload upload = store.create("large")) {
      upload.write(content, 0, content.length);
      assertThat(requests("PUT")).hasSize(2);
      upload.commit();
      assertThat(Arrays.mismatch(store.get("large"), content)).isEqualTo(-1);
    }
    assertThat(requests("PUT"))
        .allMatch(request -> request.headers().containsKey(CHECKSUM))
        .extracting(request -> Integer.parseInt(request.headers().get("content-length")))
        .containsExactly(PART, PART, 7);
    assertThat(requests("DELETE")).isEmpty();
  }

  @Test
  void discardsThePartsOfAnUploadThatIsClosedEvenByAnInterruptedThread() {
    try (ObjectStore store = open(SMALL_PARTS)) {
      try (Upload upload = store.create("large")) {
        upload.write(random(PART + 1), 0, PART + 1);
        assertThat(unfinishedUploads()).hasSize(1);
        Thread.currentThread().interrupt();
      }
      assertThat(Thread.interrupted()).isTrue();
      assertThat(unfinishedUploads()).isEmpty();
      assertThat(store.findSize("large")).isEmpty();
    }
  }

  @Test
  void neverCommitsAfterAFailedWrite() {
    try (ObjectStore store = open(SMALL_PARTS);
        Upload upload = store.create("large")) {
      proxy.intercept(request -> Reply.error(403, "AccessDenied"));
      assertFails(Kind.INVALID, "s3:PutObject", () -> upload.write(random(PART + 1), 0, PART + 1));
      proxy.intercept(request -> null);
      assertThatIllegalStateException().isThrownBy(upload::commit);
    }
  }

  @Test
  void asksForEncryptionOfSmallAndLargeObjects() {
    try (ObjectStore s3 = open("s3.sse.type", "s3");
        ObjectStore kms =
            open(
                "s3.sse.type", "kms", "s3.sse.key", "alias/lake", SMALL_PARTS[0], SMALL_PARTS[1])) {
      proxy.intercept(request -> Reply.error(400, "KMS.NotFoundException"));
      assertFails(Kind.INVALID, "'s3.sse.key'", () -> kms.put("large", random(PART + 1)));
      proxy.intercept(request -> new Reply(200, ""));
      s3.put("a", random(1));
      kms.put("b", random(1));
    }
    String header = "x-amz-server-side-encryption";
    assertThat(requests("PUT").get(0).headers()).containsEntry(header, "AES256");
    assertThat(List.of(requests("PUT").get(1), requests("POST").get(0)))
        .allSatisfy(
            request ->
                assertThat(request.headers())
                    .containsEntry(header, "aws:kms")
                    .containsEntry(header + "-aws-kms-key-id", "alias/lake"));
  }

  @Test
  void listsEveryPageAndNoFolderMarker() {
    try (ObjectStore store = open()) {
      String entry =
          "<Contents><Key>"
              + S3Location.parse(warehouseUri).prefix()
              + "%s</Key><Size>1</Size><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>";
      String more =
          "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>";
      proxy.intercept(
          request ->
              new Reply(
                  200,
                  "<ListBucketResult>"
                      + (request.target().contains("continuation-token=2")
                          ? entry.formatted("a/2")
                          : more + entry.formatted("a/") + entry.formatted("a/1"))
                      + "</ListBucketResult>"));
      assertThat(store.list("a")).extracting(Listed::key).containsExactly("a/1", "a/2");
    }
  }

  @Test
  void signsAsTheAssumedRoleAndLeavesNoThreadBehind() throws Exception {
    startSts(200, ASSUMED);
    proxy.intercept(request -> Reply.error(404, "NoSuchKey"));
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (ObjectStore store = openAsRole()) {
      assertThat(store.findSize("a")).isEmpty();
    }
    assertThat(stsRequests)
        .singleElement()
        .asString()
        .contains("/eu-west-3/sts/", "RoleArn=" + ROLE, "ExternalId=ext", "RoleSessionName=job");
    assertThat(requests("HEAD").get(0).headers())
        .containsEntry("x-amz-security-token", "role-token")
        .hasEntrySatisfying("authorization", value -> assertThat(value).contains("=ASSUMED/"));

    proxy.close();
    Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
    started.removeAll(before);
    for (Thread thread : started) {
      thread.join(10_000);
    }
    assertThat(started).noneMatch(Thread::isAlive);
  }

  @Test
  void namesARoleThatCannotBeAssumed() throws IOException {
    startSts(403, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>");
    assertFails(Kind.INVALID, "'client.assume-role.arn'", this::openAsRole);
    assertThat(proxy.requests()).isEmpty();
  }

  private ObjectStore openAsRole() {
    return open(
        "client.assume-role.arn", ROLE,
        "client.assume-role.external-id", "ext",
        "client.assume-role.session-name", "job",
        "client.assume-role.region", "eu-west-3",
        "client.assume-role.endpoint", "http://127.0.0.1:" + sts.getAddress().getPort());
  }

  private void startSts(int status, String answer) throws IOException {
    sts = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    sts.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            stsRequests.add(
                exchange.getRequestHeaders().getFirst("Authorization")
                    + URLDecoder.decode(form, UTF_8));
            exchange.sendResponseHeaders(status, answer.length());
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
          }
        });
    sts.start();
  }

  private List<MultipartUpload> unfinishedUploads() {
    S3Location location = S3Location.parse(warehouseUri);
    try (S3Client client = server.newClient()) {
      return client
          .listMultipartUploads(
              request -> request.bucket(location.bucket()).prefix(location.prefix()))
          .uploads();
    }
  }
}
