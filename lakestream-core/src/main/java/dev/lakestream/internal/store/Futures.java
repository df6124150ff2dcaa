package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Waiting for background work, with its failure thrown as it was. */
public final class Futures {
  private Futures() {}

  public static <T> T await(Future<T> future) {
    try {
      return Waits.get(future);
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      throw unwrap(e);
    }
  }

  /** The exception behind the wrappers that futures add. */
  public static RuntimeException unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    if (cause != null
        && (failure instanceof ExecutionException || failure instanceof CompletionException)) {
      return unwrap(cause);
    }
    return failure instanceof RuntimeException runtime
        ? runtime
        : new IllegalStateException(failure);
  }

  /** Keeps the thread's interrupt flag, and returns the exception to throw. */
  public static LakestreamException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return UNAVAILABLE.error(e, "Interrupted while waiting for a store");
  }
}
