package dev.lakestream.internal.store.s3;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import dev.lakestream.api.LakestreamException;
import java.util.Set;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Sorts what the SDK throws by remedy, and names the option to check. */
final class S3Failures {
  private static final Set<String> TRANSIENT_CODES =
      Set.of(
          "BadDigest",
          "ConditionalRequestConflict",
          "IncompleteBody",
          "InternalError",
          "OperationAborted",
          "RequestTimeout",
          "RequestTimeTooSkewed");
  private static final String ADDRESS_OPTIONS =
      "options 's3.endpoint', 's3.path-style-access' and 'client.region'";

  private S3Failures() {}

  static boolean isTransient(Exception failure) {
    if (!(failure instanceof AwsServiceException answer)) {
      return true;
    }
    return (answer.statusCode() >= 500 && answer.statusCode() != 501)
        || answer.isThrottlingException()
        || TRANSIENT_CODES.contains(code(answer));
  }

  static boolean isThrottling(Exception failure) {
    return failure instanceof AwsServiceException answer && answer.isThrottlingException();
  }

  /** The answer to a HEAD has no body, hence no code of its own. */
  static String code(AwsServiceException answer) {
    return answer.awsErrorDetails() == null
        ? ""
        : requireNonNullElse(answer.awsErrorDetails().errorCode(), "");
  }

  static String describe(Exception failure) {
    if (failure instanceof AwsServiceException answer) {
      String text =
          answer.awsErrorDetails() == null ? null : answer.awsErrorDetails().errorMessage();
      return ("HTTP " + answer.statusCode() + " " + code(answer)).strip()
          + (text == null ? "" : " (" + text + ")");
    }
    return requireNonNullElse(failure.getMessage(), failure.toString());
  }

  static LakestreamException translate(
      Exception failure, String action, String uri, S3Options options) {
    String what = "Cannot " + action + " " + uri + ": " + describe(failure);
    if (!(failure instanceof AwsServiceException answer)) {
      return UNAVAILABLE.error(failure, "%s. If this lasts, check %s.", what, ADDRESS_OPTIONS);
    }
    if (code(answer).equals("NoSuchKey")) {
      return NOT_FOUND.error("Object %s does not exist.", uri);
    }
    if (isTransient(answer) || code(answer).equals("NoSuchUpload")) {
      return UNAVAILABLE.error(
          failure, "%s. Try again later, or raise option '%s'.", what, S3Options.RETRIES.key());
    }
    return INVALID.error(failure, "%s. Check %s.", what, suspects(answer, options));
  }

  static LakestreamException notS3(String uri) {
    return INVALID.error(
        "The server for %s does not answer as S3 does. Check %s.", uri, ADDRESS_OPTIONS);
  }

  private static String suspects(AwsServiceException answer, S3Options options) {
    String code = code(answer);
    if (code.startsWith("KMS.")) {
      return "option 's3.sse.key', and that the credentials may use that key";
    }
    return switch (code) {
      case "NoSuchBucket", "InvalidBucketName" -> "the bucket in option 'warehouse'";
      case "PermanentRedirect",
          "AuthorizationHeaderMalformed",
          "IllegalLocationConstraintException" ->
          "that option 'client.region' is the bucket's region";
      case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken" ->
          options.credentialOptions();
      case "InvalidArgument", "InvalidRequest", "InvalidDigest", "NotImplemented" ->
          "that the server supports options 's3.sse.type', 's3.sse.key' and 's3.checksum-enabled' as they are set";
      default ->
          answer.statusCode() == 403
              ? options.credentialOptions()
                  + ", and what they are allowed: s3:GetObject and s3:ListBucket to read, and s3:PutObject, s3:DeleteObject and s3:AbortMultipartUpload to write"
              : ADDRESS_OPTIONS;
    };
  }
}
