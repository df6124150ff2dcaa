package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.store.s3.AwsSession;
import dev.lakestream.internal.store.s3.S3Options;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.aws.AwsClientFactory;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.glue.GlueCatalog;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3Client;

/** Iceberg's Glue catalog with the region, credentials and role that the S3 options give. */
final class SessionGlueCatalog extends GlueCatalog {
  private static final Handover<GlueClient> CLIENTS = new Handover<>("lakestream.glue");
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

  private final AwsSession session;

  private SessionGlueCatalog(AwsSession session) {
    this.session = session;
  }

  static Catalog open(Map<String, String> given) {
    Map<String, String> awsOptions = new HashMap<>(given);
    awsOptions.keySet().removeIf(key -> !S3Options.isKey(key));
    AwsSession session = new AwsSession(awsOptions);
    try {
      GlueClientBuilder glue = GlueClient.builder();
      String endpoint = given.get(AwsProperties.GLUE_CATALOG_ENDPOINT);
      if (endpoint != null) {
        glue.endpointOverride(URI.create(endpoint));
      }
      Map<String, String> properties = new HashMap<>(given);
      properties.put(AwsProperties.CLIENT_FACTORY, Clients.class.getName());
      CLIENTS.offer(
          session.client(glue, ClientOverrideConfiguration.builder().apiCallTimeout(CALL_TIMEOUT)),
          properties);
      SessionGlueCatalog catalog = new SessionGlueCatalog(session);
      // Iceberg looks the factory up in the thread's class loader, which may not be ours.
      Thread thread = Thread.currentThread();
      ClassLoader before = thread.getContextClassLoader();
      thread.setContextClassLoader(Clients.class.getClassLoader());
      try {
        catalog.initialize(IcebergCatalogs.NAME, properties);
      } finally {
        thread.setContextClassLoader(before);
      }
      catalog.probe();
      return catalog;
    } catch (RuntimeException e) {
      session.close();
      throw CatalogFailures.cannotOpen(
          UNAVAILABLE, e, given, "Check options 'iceberg.glue.endpoint' and 'client.region'.");
    }
  }

  /**
   * Fails if nothing answers. A refusal is an answer: the user may be allowed other databases only.
   */
  private void probe() {
    try {
      var unused = namespaceExists(Namespace.of("default"));
    } catch (AwsServiceException answered) {
      // The call that needs the missing right will report it.
    }
  }

  @Override
  public void close() throws IOException {
    try (session) {
      super.close();
    }
  }

  /** Iceberg creates this by name. Its own factory would ignore the S3 options. */
  public static final class Clients implements AwsClientFactory {
    private static final long serialVersionUID = 1L;

    private transient @Nullable GlueClient glue;

    @Override
    public void initialize(Map<String, String> properties) {
      glue = CLIENTS.find(properties);
    }

    @Override
    public GlueClient glue() {
      return requireNonNull(glue);
    }

    @Override
    public S3Client s3() {
      throw onlyGlue();
    }

    @Override
    public S3AsyncClient s3Async() {
      throw onlyGlue();
    }

    @Override
    public KmsClient kms() {
      throw onlyGlue();
    }

    @Override
    public DynamoDbClient dynamo() {
      throw onlyGlue();
    }

    private static UnsupportedOperationException onlyGlue() {
      return new UnsupportedOperationException(
          "Only a Glue client is built in. Set option 'iceberg.client.factory' to get others.");
    }
  }
}
