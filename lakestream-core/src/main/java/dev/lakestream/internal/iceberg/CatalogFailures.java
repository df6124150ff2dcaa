package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.option.SecretText;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Reports what a catalog throws in our terms, and without the secrets that it may quote. */
public final class CatalogFailures {
  private static final Set<String> AWS_REFUSALS =
      Set.of(
          "AccessDeniedException",
          "ExpiredTokenException",
          "InvalidSignatureException",
          "UnrecognizedClientException");

  private CatalogFailures() {}

  /** Each catalog has exceptions of its own, so all but refusals count as passing. */
  public static <T> T translating(String action, TableIdentifier table, Supplier<T> call) {
    try {
      return call.get();
    } catch (LakestreamException e) {
      throw e;
    } catch (RuntimeException e) {
      if (isRefusal(e)) {
        throw refused(action + " the Iceberg table " + table, e);
      }
      throw UNAVAILABLE.error(
          e, "Cannot %s the Iceberg table %s: %s", action, table, e.getMessage());
    }
  }

  /** The cause is left out, since drivers and servers quote addresses and tokens in theirs. */
  static LakestreamException cannotOpen(
      LakestreamException.Kind kind,
      Throwable failure,
      Map<String, String> properties,
      String fix) {
    if (isRefusal(failure)) {
      return refused("open the Iceberg catalog", failure);
    }
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String reason = SecretText.hide(root.toString(), properties);
    return kind.error("Cannot open the Iceberg catalog: %s. %s", reason, fix);
  }

  private static boolean isRefusal(Throwable failure) {
    return failure instanceof NotAuthorizedException
        || failure instanceof ForbiddenException
        || (failure instanceof AwsServiceException aws
            && aws.awsErrorDetails() != null
            && AWS_REFUSALS.contains(String.valueOf(aws.awsErrorDetails().errorCode())));
  }

  private static LakestreamException refused(String action, Throwable failure) {
    return INVALID.error(
        "Cannot %s: the catalog refused access (%s). Check option 'iceberg.token' or 'iceberg.credential' (for Glue, the AWS credentials), and what they are allowed.",
        action, failure.getClass().getSimpleName());
  }
}
