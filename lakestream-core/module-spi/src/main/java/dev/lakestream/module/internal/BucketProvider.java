package dev.lakestream.module.internal;

import java.time.Duration;

/** What the module of a cloud's object store offers. */
public interface BucketProvider {
  /** Sends no request to the bucket. Throws {@link ModuleException} if it finds no credentials. */
  Bucket open(Settings settings);

  /**
   * Checked options.
   *
   * @param endpoint the server's address; empty for the SDK's own
   * @param owner Google's project, which may be empty, or Azure's storage account
   */
  record Settings(
      String endpoint,
      String owner,
      String bucket,
      Credential credential,
      int partSize,
      Backoff backoff) {}

  /** How often a request is repeated, and the first and the longest pause before that. */
  record Backoff(int retries, Duration first, Duration longest) {}

  /** Who we are to the cloud. The secret is empty for the kinds that have none. */
  record Credential(Kind kind, String secret) {
    /** The last two are Azure's. */
    public enum Kind {
      DEFAULT_CHAIN,
      ANONYMOUS,
      BEARER_TOKEN,
      SHARED_KEY,
      SAS_TOKEN
    }

    @Override
    public String toString() {
      return kind.name();
    }
  }
}
