package dev.lakestream.bookkeeper.internal;

import dev.lakestream.module.internal.Bookies;
import dev.lakestream.module.internal.ModuleException;
import dev.lakestream.module.internal.ModuleException.Kind;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.bookkeeper.client.api.BKException;

/** Waits for BookKeeper's answers, and words its failures. */
final class Calls {
  // The client itself would wait for ZooKeeper without end.
  private static final int LIMIT_SECONDS = 30;

  private final Bookies.Settings settings;

  Calls(Bookies.Settings settings) {
    this.settings = settings;
  }

  /** {@code action} follows "Cannot". */
  <T> T await(Supplier<String> action, CompletableFuture<T> answer) {
    try {
      return answer.get(LIMIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (TimeoutException e) {
      throw failure(
          Kind.UNAVAILABLE,
          action.get(),
          "no answer in " + LIMIT_SECONDS + " s. Check its bookies and its ZooKeeper",
          e);
    } catch (ExecutionException e) {
      throw translate(action.get(), e);
    }
  }

  private ModuleException translate(String action, ExecutionException e) {
    int code =
        e.getCause() instanceof BKException own
            ? own.getCode()
            : BKException.Code.UnexpectedConditionException;
    return switch (code) {
      case BKException.Code.NoSuchLedgerExistsOnMetadataServerException ->
          failure(Kind.NOT_FOUND, action, "there is no such ledger", e);
      // Every replica has said so: one that is down would have hidden this answer.
      case BKException.Code.NoSuchLedgerExistsException, BKException.Code.NoSuchEntryException ->
          failure(Kind.NOT_FOUND, action, "none of its bookies has the entry", e);
      case BKException.Code.UnauthorizedAccessException ->
          failure(
              Kind.INVALID,
              action,
              "access is denied, or the ledger is somebody else's. Check that option 'bookkeeper.uri' names the cluster that was written to, and option 'bookkeeper.tls'",
              e);
      case BKException.Code.DigestMatchException ->
          failure(Kind.CORRUPT, action, "its checksum is wrong", e);
      case BKException.Code.NotEnoughBookiesException ->
          failure(
              Kind.UNAVAILABLE,
              action,
              "fewer than %d bookies can be written to (option 'bookkeeper.write-quorum'). Start the others"
                  .formatted(settings.writeQuorum()),
              e);
      default ->
          failure(
              Kind.UNAVAILABLE,
              action,
              rootCause(e) + ". Check that its bookies and its ZooKeeper are up",
              e);
    };
  }

  private ModuleException failure(Kind kind, String action, String cause, Exception e) {
    return new ModuleException(
        kind, "Cannot %s in BookKeeper at %s: %s.".formatted(action, settings.uri(), cause), e);
  }

  static ModuleException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new ModuleException(Kind.UNAVAILABLE, "Interrupted while waiting for BookKeeper.", e);
  }

  static String rootCause(Throwable failure) {
    return failure.getCause() == null
        ? Objects.toString(failure.getMessage(), failure.toString())
        : rootCause(failure.getCause());
  }
}
