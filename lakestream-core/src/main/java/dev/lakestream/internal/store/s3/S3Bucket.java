package dev.lakestream.internal.store.s3;

import software.amazon.awssdk.services.s3.S3Client;

/** What every request of one store needs. */
record S3Bucket(S3Client client, S3Location location, S3Options options, S3Calls calls) {
  String name() {
    return location.bucket();
  }
}
