package dev.lakestream.internal.store.s3;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.internal.store.s3.S3Options.ACCESS_KEY_ID;
import static dev.lakestream.internal.store.s3.S3Options.REGION;
import static dev.lakestream.internal.store.s3.S3Options.ROLE_ARN;
import static dev.lakestream.internal.store.s3.S3Options.ROLE_ENDPOINT;
import static dev.lakestream.internal.store.s3.S3Options.ROLE_EXTERNAL_ID;
import static dev.lakestream.internal.store.s3.S3Options.ROLE_REGION;
import static dev.lakestream.internal.store.s3.S3Options.ROLE_SESSION_NAME;
import static dev.lakestream.internal.store.s3.S3Options.SECRET_ACCESS_KEY;
import static dev.lakestream.internal.store.s3.S3Options.SESSION_TOKEN;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.model.StsException;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** The region, credentials and connections that AWS clients share. Closing it closes them all. */
public final class AwsSession implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 256;
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration ROLE_TIMEOUT = Duration.ofSeconds(10);

  private final Deque<SdkAutoCloseable> owned = new ArrayDeque<>();
  private final ScheduledThreadPoolExecutor timer = newTimer();
  private final Region region;
  private final SdkHttpClient http;
  private final AwsCredentialsProvider credentials;

  /** Finds the region and the credentials now, so that a lack of either is reported at once. */
  public AwsSession(Map<String, String> given) {
    S3Options options = new S3Options(given);
    region = options.region().map(Region::of).orElseGet(AwsSession::defaultRegion);
    http =
        own(
            Apache5HttpClient.builder()
                .maxConnections(MAX_CONNECTIONS)
                .connectionTimeout(CONNECT_TIMEOUT)
                // The reaper is a thread of the whole JVM. The pool drops old connections anyway.
                .useIdleConnectionReaper(false)
                .build());
    try {
      AwsCredentialsProvider caller = callerCredentials(options);
      credentials = options.text(ROLE_ARN).isPresent() ? assumeRole(options, caller) : caller;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Builds a client that lives as long as this session. */
  public <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C extends SdkAutoCloseable>
      C client(B builder, ClientOverrideConfiguration.Builder settings) {
    return own(
        builder
            .region(region)
            .credentialsProvider(credentials)
            .httpClient(http)
            .overrideConfiguration(settings.scheduledExecutorService(timer).build())
            .build());
  }

  @Override
  public synchronized void close() {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
    timer.shutdownNow();
  }

  private AwsCredentialsProvider callerCredentials(S3Options options) {
    if (options.text(ACCESS_KEY_ID).isPresent()) {
      String id = options.text(ACCESS_KEY_ID).orElseThrow();
      String secret = options.text(SECRET_ACCESS_KEY).orElseThrow();
      return StaticCredentialsProvider.create(
          options.text(SESSION_TOKEN).isPresent()
              ? AwsSessionCredentials.create(id, secret, options.text(SESSION_TOKEN).orElseThrow())
              : AwsBasicCredentials.create(id, secret));
    }
    // Not the SDK's shared instance, which we could not close.
    DefaultCredentialsProvider chain = own(DefaultCredentialsProvider.builder().build());
    try {
      chain.resolveCredentials();
      return chain;
    } catch (SdkException e) {
      throw INVALID.error(
          e,
          "Found no AWS credentials in the environment, a profile or an instance role. Set options '%s' and '%s'.",
          ACCESS_KEY_ID,
          SECRET_ACCESS_KEY);
    }
  }

  private AwsCredentialsProvider assumeRole(S3Options options, AwsCredentialsProvider caller) {
    String role = options.text(ROLE_ARN).orElseThrow();
    StsClientBuilder sts =
        StsClient.builder()
            .region(options.text(ROLE_REGION).map(Region::of).orElse(region))
            .credentialsProvider(caller)
            .httpClient(http)
            .overrideConfiguration(
                settings -> settings.scheduledExecutorService(timer).apiCallTimeout(ROLE_TIMEOUT));
    options.address(ROLE_ENDPOINT).ifPresent(sts::endpointOverride);
    StsAssumeRoleCredentialsProvider assumed =
        own(
            StsAssumeRoleCredentialsProvider.builder()
                .stsClient(own(sts.build()))
                .refreshRequest(
                    request ->
                        request
                            .roleArn(role)
                            .externalId(options.text(ROLE_EXTERNAL_ID).orElse(null))
                            .roleSessionName(options.text(ROLE_SESSION_NAME).orElse("lakestream")))
                .build());
    try {
      assumed.resolveCredentials();
      return assumed;
    } catch (SdkException e) {
      if (e instanceof StsException refusal && !S3Failures.isTransient(refusal)) {
        throw INVALID.error(
            "Cannot assume role %s: %s. Check options '%s' and '%s', and that the role trusts the caller's credentials.",
            role, S3Failures.describe(refusal), ROLE_ARN, ROLE_EXTERNAL_ID);
      }
      throw UNAVAILABLE.error(
          "Cannot assume role %s: %s. Check options '%s' and '%s'.",
          role, S3Failures.describe(e), ROLE_REGION, ROLE_ENDPOINT);
    }
  }

  private synchronized <T extends SdkAutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  private static Region defaultRegion() {
    try {
      return new DefaultAwsRegionProviderChain().getRegion();
    } catch (SdkException e) {
      throw INVALID.error(
          e, "Found no AWS region. Set option '%s', for example to us-east-1.", REGION);
    }
  }

  /** Times calls out. The SDK's own timer would keep threads, and their starter's class loader. */
  private static ScheduledThreadPoolExecutor newTimer() {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(
            1,
            task -> {
              Thread thread = new Thread(task, "lakestream-aws-timer");
              thread.setDaemon(true);
              thread.setContextClassLoader(AwsSession.class.getClassLoader());
              return thread;
            });
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(1, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
    return timer;
  }
}
