package dev.lakestream.internal.store.s3;

import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage.Sleeper;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;

/**
 * Repeats failed requests after growing pauses. It takes the place of the SDK's retries, which end
 * where a response's body begins and whose shared quota runs out in a long outage.
 */
final class S3Calls {
  private static final Logger LOG = LoggerFactory.getLogger(S3Calls.class);

  /** A request that is safe to repeat. */
  interface Call<T> {
    T send() throws IOException;
  }

  private final S3Location location;
  private final S3Options options;
  private final Sleeper sleeper;
  private final LongAdder retries = new LongAdder();

  S3Calls(S3Location location, S3Options options, Sleeper sleeper) {
    this.location = location;
    this.options = options;
    this.sleeper = sleeper;
  }

  <T> T run(String action, String key, Call<T> call) {
    return run(action, key, failure -> true, call);
  }

  /** Repeats a call only once, unless its failure is worth waiting out. */
  <T> T run(String action, String key, Predicate<Exception> worthWaiting, Call<T> call) {
    for (int repeated = 0; ; repeated++) {
      try {
        return call.send();
      } catch (SdkException | IOException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw Futures.interrupted(new InterruptedException(location.uri(key)));
        }
        if (!S3Failures.isTransient(e)
            || repeated >= options.get(S3Options.RETRIES)
            || (repeated > 0 && !worthWaiting.test(e))) {
          throw S3Failures.translate(e, action, location.uri(key), options);
        }
        countRetry(key, e);
        pause(repeated);
      }
    }
  }

  void countRetry(String key, Exception cause) {
    retries.increment();
    LOG.debug("Repeating a request for {}: {}", location.uri(key), S3Failures.describe(cause));
  }

  long retries() {
    return retries.sum();
  }

  private void pause(int repeated) {
    long doubled = (long) options.get(S3Options.MIN_WAIT) << Math.min(repeated, 30);
    long most = Math.min(doubled, options.get(S3Options.MAX_WAIT));
    try {
      // Random, so that the tasks of a job do not all come back at once.
      sleeper.sleep(ThreadLocalRandom.current().nextLong(most / 2, most + 1));
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
  }
}
