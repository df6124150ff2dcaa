package dev.lakestream.gcs.internal;

import com.google.api.gax.retrying.RetrySettings;
import com.google.auth.Credentials;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.OAuth2Credentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.storage.HttpStorageOptions;
import com.google.cloud.storage.Storage;
import dev.lakestream.module.internal.Bucket;
import dev.lakestream.module.internal.BucketProvider;
import dev.lakestream.module.internal.ModuleException;
import java.io.IOException;
import java.time.Duration;

/** Makes the SDK's clients. The core finds this class by its name. */
public final class Provider implements BucketProvider {
  private static final int CONNECT_MILLIS = 3_000;
  private static final int READ_MILLIS = 30_000;
  private static final int PROBE_READ_MILLIS = 4_000;

  /** Objects need no project, but without one the SDK would ask the metadata server for it. */
  private static final String NO_PROJECT = "none";

  @Override
  public Bucket open(Settings settings) {
    Credentials credentials = credentials(settings.credential());
    Backoff backoff = settings.backoff();
    CountedRetries retries = new CountedRetries(backoff.retries());
    Backoff once = new Backoff(Math.min(1, backoff.retries()), backoff.first(), backoff.first());
    return new GcsBucket(
        client(settings, credentials, retries, backoff, READ_MILLIS),
        client(settings, credentials, retries, once, PROBE_READ_MILLIS),
        settings,
        retries);
  }

  private static Storage client(
      Settings settings,
      Credentials credentials,
      CountedRetries retries,
      Backoff backoff,
      int readMillis) {
    HttpStorageOptions.Builder options =
        HttpStorageOptions.newBuilder()
            .setProjectId(settings.owner().isEmpty() ? NO_PROJECT : settings.owner())
            .setCredentials(credentials)
            .setStorageRetryStrategy(retries)
            .setRetrySettings(
                RetrySettings.newBuilder()
                    .setMaxAttempts(backoff.retries() + 1)
                    .setInitialRetryDelayDuration(backoff.first())
                    .setRetryDelayMultiplier(2)
                    .setMaxRetryDelayDuration(backoff.longest())
                    .setTotalTimeoutDuration(Duration.ZERO)
                    .build())
            .setTransportOptions(
                HttpTransportOptions.newBuilder()
                    .setConnectTimeout(CONNECT_MILLIS)
                    .setReadTimeout(readMillis)
                    .build());
    if (!settings.endpoint().isEmpty()) {
      options.setHost(settings.endpoint());
    }
    return options.build().getService();
  }

  private static Credentials credentials(Credential credential) {
    return switch (credential.kind()) {
      case DEFAULT_CHAIN -> applicationDefault();
      case ANONYMOUS -> NoCredentials.getInstance();
      case BEARER_TOKEN -> fixed(credential.secret());
      case SHARED_KEY, SAS_TOKEN -> throw new IllegalArgumentException(credential.toString());
    };
  }

  private static Credentials fixed(String token) {
    return new OAuth2Credentials(AccessToken.newBuilder().setTokenValue(token).build()) {
      private static final long serialVersionUID = 1L;

      /** The SDK's own unchecked exception would hide the server's 401. */
      @Override
      public AccessToken refreshAccessToken() throws IOException {
        IOException refusal = new IOException("Option 'gcs.oauth2.token' cannot be refreshed");
        // The SDK prints it to stderr.
        refusal.setStackTrace(new StackTraceElement[0]);
        throw refusal;
      }
    };
  }

  private static Credentials applicationDefault() {
    try {
      return GoogleCredentials.getApplicationDefault();
    } catch (IOException | IllegalArgumentException e) {
      // The cause may quote the key file.
      throw new ModuleException(
          ModuleException.Kind.INVALID,
          "Found no usable Google credentials in the file that GOOGLE_APPLICATION_CREDENTIALS names, in gcloud's login or in an attached service account. Provide one of them, or set option 'gcs.oauth2.token'.",
          null);
    }
  }
}
