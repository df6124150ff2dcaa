package dev.lakestream.azure.internal;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.AzureSasCredential;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import dev.lakestream.module.internal.Bucket;
import dev.lakestream.module.internal.BucketProvider;
import dev.lakestream.module.internal.ModuleException;
import java.time.Duration;
import java.time.OffsetDateTime;
import reactor.core.publisher.Mono;

/** Makes the SDK's clients. The core finds this class by its name. */
public final class Provider implements BucketProvider {
  private static final String SCOPE = "https://storage.azure.com/.default";

  @Override
  public Bucket open(Settings settings) {
    RetryCounter counter = new RetryCounter();
    BlobServiceClientBuilder builder =
        new BlobServiceClientBuilder()
            .endpoint(settings.endpoint())
            .httpClient(MendedJdkClient.SHARED)
            .addPolicy(counter);
    String secret = settings.credential().secret();
    BlobServiceClientBuilder signedIn =
        switch (settings.credential().kind()) {
          case DEFAULT_CHAIN -> builder.credential(defaultChain());
          case ANONYMOUS -> builder;
          case BEARER_TOKEN -> builder.credential(fixed(secret));
          case SHARED_KEY ->
              builder.credential(new StorageSharedKeyCredential(settings.owner(), secret));
          case SAS_TOKEN -> builder.credential(new AzureSasCredential(secret));
        };
    int retries = settings.backoff().retries();
    return new AzureContainer(
        client(signedIn, settings, retries),
        client(signedIn, settings, Math.min(1, retries)),
        retries,
        counter);
  }

  private static BlobContainerClient client(
      BlobServiceClientBuilder builder, Settings settings, int retries) {
    Backoff backoff = settings.backoff();
    return builder
        .retryOptions(
            new RequestRetryOptions(
                RetryPolicyType.EXPONENTIAL,
                retries + 1,
                (Duration) null,
                backoff.first(),
                backoff.longest(),
                null))
        .buildClient()
        .getBlobContainerClient(settings.bucket());
  }

  private static TokenCredential fixed(String token) {
    return request -> Mono.just(new AccessToken(token, OffsetDateTime.MAX));
  }

  /** Asks for a token now, so that a lack of credentials is reported as that. */
  private static TokenCredential defaultChain() {
    try {
      TokenCredential chain =
          new DefaultAzureCredentialBuilder().httpClient(MendedJdkClient.SHARED).build();
      chain.getTokenSync(new TokenRequestContext().addScopes(SCOPE));
      return chain;
    } catch (RuntimeException e) {
      throw new ModuleException(
          ModuleException.Kind.INVALID,
          "Found no usable Azure credentials in the environment, a workload or managed identity, or a command line's login. Provide one of them, or set option 'adls.sas-token.HOST' or 'adls.auth.shared-key.account.key'.",
          e);
    }
  }
}
