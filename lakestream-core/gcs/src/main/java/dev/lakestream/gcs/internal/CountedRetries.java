package dev.lakestream.gcs.internal;

import com.google.api.gax.retrying.BasicResultRetryAlgorithm;
import com.google.api.gax.retrying.ResultRetryAlgorithm;
import com.google.cloud.storage.StorageRetryStrategy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Repeats what the SDK holds to be transient, also for puts and deletes without a precondition,
 * which by default it would not: doing those twice changes nothing for us.
 */
final class CountedRetries extends BasicResultRetryAlgorithm<Object>
    implements StorageRetryStrategy {
  private static final long serialVersionUID = 1L;
  private static final ResultRetryAlgorithm<?> TRANSIENT =
      StorageRetryStrategy.getDefaultStorageRetryStrategy().getIdempotentHandler();
  private static final ThreadLocal<AtomicInteger> LEFT_FOR_THIS_READ = new ThreadLocal<>();

  private final int limit;
  private final LongAdder count = new LongAdder();

  CountedRetries(int limit) {
    this.limit = limit;
  }

  /** The SDK would reopen a body that keeps breaking for ever. Each read gets the usual limit. */
  int read(ReadableByteChannel channel, ByteBuffer target) throws IOException {
    LEFT_FOR_THIS_READ.set(new AtomicInteger(limit));
    try {
      return channel.read(target);
    } finally {
      LEFT_FOR_THIS_READ.remove();
    }
  }

  long count() {
    return count.sum();
  }

  @Override
  @SuppressWarnings("NullAway") // A request that failed has no response.
  public boolean shouldRetry(@Nullable Throwable failure, @Nullable Object response) {
    AtomicInteger left = LEFT_FOR_THIS_READ.get();
    boolean again =
        failure != null
            && !Thread.currentThread().isInterrupted()
            && TRANSIENT.shouldRetry(failure, null)
            && (left == null || left.getAndDecrement() > 0);
    if (again) {
      count.increment();
    }
    return again;
  }

  @Override
  public ResultRetryAlgorithm<?> getIdempotentHandler() {
    return this;
  }

  @Override
  public ResultRetryAlgorithm<?> getNonidempotentHandler() {
    return this;
  }
}
