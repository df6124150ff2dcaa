package dev.lakestream.testing.servers;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;
import static dev.lakestream.testing.servers.TestServers.environment;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.testcontainers.containers.GenericContainer;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;

/**
 * An S3 server: the one at LAKESTREAM_TEST_S3_ENDPOINT, else the installed SeaweedFS, else
 * SeaweedFS in Docker. LAKESTREAM_TEST_S3_ACCESS_KEY_ID, _SECRET_ACCESS_KEY, _REGION and _BUCKET
 * replace the defaults.
 */
public final class S3Server {
  private static final String ACCESS_KEY_ID = setting("ACCESS_KEY_ID", "testuser");
  private static final String SECRET_ACCESS_KEY = setting("SECRET_ACCESS_KEY", "testsecret");
  private static final String REGION = setting("REGION", "us-east-1");
  private static final String BUCKET = setting("BUCKET", "lakestream-test");
  private static final Map<String, String> WEED_VARIABLES =
      Map.of("AWS_ACCESS_KEY_ID", ACCESS_KEY_ID, "AWS_SECRET_ACCESS_KEY", SECRET_ACCESS_KEY);
  private static final List<String> WEED_ARGUMENTS =
      List.of(
          "server",
          "-ip=" + LOOPBACK,
          "-master.telemetry=false",
          "-master.peers=none",
          "-master.volumeSizeLimitMB=256",
          "-volume.max=200",
          "-volume.minFreeSpace=100MiB",
          "-s3",
          "-s3.port.iceberg=0");

  private static S3Server shared;

  private final String endpoint;

  private S3Server(String endpoint) {
    this.endpoint = endpoint;
  }

  /** The one server of this JVM, which stops when the JVM does. */
  public static synchronized S3Server shared() {
    if (shared == null) {
      shared = find();
    }
    return shared;
  }

  /** An s3:// address with nothing under it. */
  public String newWarehouse() {
    return "s3://" + BUCKET + "/" + UUID.randomUUID();
  }

  /** The catalog options that reach this server. Iceberg's clients take the same. */
  public Map<String, String> options() {
    return Map.of(
        "s3.endpoint", endpoint,
        "s3.path-style-access", "true",
        "s3.access-key-id", ACCESS_KEY_ID,
        "s3.secret-access-key", SECRET_ACCESS_KEY,
        "client.region", REGION);
  }

  public URI endpoint() {
    return URI.create(endpoint);
  }

  /** A plain client, to look behind the store's back. Close it. */
  public S3Client newClient() {
    return S3Client.builder()
        .endpointOverride(endpoint())
        .forcePathStyle(true)
        .region(Region.of(REGION))
        .credentialsProvider(
            StaticCredentialsProvider.create(
                AwsBasicCredentials.create(ACCESS_KEY_ID, SECRET_ACCESS_KEY)))
        .httpClientBuilder(Apache5HttpClient.builder().useIdleConnectionReaper(false))
        .build();
  }

  private static S3Server find() {
    Optional<String> given = environment("LAKESTREAM_TEST_S3_ENDPOINT");
    if (given.isPresent()) {
      S3Server server = new S3Server(given.get());
      server.prepareBucket();
      return server;
    }
    Optional<Path> weed = TestServers.findProgram("s3", "weed");
    if (weed.isPresent()) {
      return start(weed.get());
    }
    if (TestServers.dockerExists()) {
      return InDocker.start();
    }
    throw TestServers.unavailable(
        "S3 server", "Install SeaweedFS (weed) or Docker, or set LAKESTREAM_TEST_S3_ENDPOINT.");
  }

  private static S3Server start(Path program) {
    Weed weed = new Weed(program);
    TestServers.start(weed::command, weed.variables(), weed::isReady);
    return weed.server();
  }

  /** Also writes once, because SeaweedFS listens before it has a volume to write to. */
  private void prepareBucket() {
    try (S3Client client = newClient()) {
      try {
        client.headBucket(request -> request.bucket(BUCKET));
      } catch (NoSuchBucketException e) {
        client.createBucket(request -> request.bucket(BUCKET));
      }
      client.putObject(request -> request.bucket(BUCKET).key("ready"), RequestBody.fromString("1"));
    }
  }

  private static String setting(String name, String defaultValue) {
    return environment("LAKESTREAM_TEST_S3_" + name).orElse(defaultValue);
  }

  /** How to run an installed SeaweedFS, again and again on the same ports. */
  public static final class Weed {
    private static final List<String> SERVICES = List.of("s3", "master", "volume", "filer");

    private final Path program;
    private final List<Integer> ports = TestServers.freePorts(2 * SERVICES.size());

    public Weed(Path program) {
      this.program = program;
    }

    public List<String> command(Path data) {
      List<String> command = new ArrayList<>(List.of(program.toString()));
      command.addAll(WEED_ARGUMENTS);
      command.addAll(List.of("-dir=" + data, "-ip.bind=" + LOOPBACK));
      for (int i = 0; i < SERVICES.size(); i++) {
        command.add("-" + SERVICES.get(i) + ".port=" + ports.get(2 * i));
        command.add("-" + SERVICES.get(i) + ".port.grpc=" + ports.get(2 * i + 1));
      }
      // These would otherwise be left in /tmp.
      command.add("-filer.localSocket=" + data.resolve("filer.sock"));
      command.add("-s3.localSocket=" + data.resolve("s3.sock"));
      return command;
    }

    public Map<String, String> variables() {
      return WEED_VARIABLES;
    }

    public S3Server server() {
      return new S3Server("http://" + LOOPBACK + ":" + ports.get(0));
    }

    /** Whether it takes writes. It may also throw, if it does not yet. */
    public boolean isReady() {
      if (!TestServers.isListening(ports.get(0))) {
        return false;
      }
      server().prepareBucket();
      return true;
    }
  }

  /** A class apart, so that only those who get here need Testcontainers, which also stops it. */
  private static final class InDocker {
    private static final int PORT = 8333;

    static S3Server start() {
      List<String> command = new ArrayList<>(WEED_ARGUMENTS);
      command.add("-ip.bind=0.0.0.0");
      GenericContainer<?> container = new GenericContainer<>("chrislusf/seaweedfs:4.18");
      container
          .withEnv(WEED_VARIABLES)
          .withExposedPorts(PORT)
          .withCommand(command.toArray(String[]::new))
          .start();
      S3Server server =
          new S3Server("http://" + container.getHost() + ":" + container.getMappedPort(PORT));
      server.prepareBucket();
      return server;
    }
  }
}
