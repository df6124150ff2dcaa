package dev.lakestream.bench.flink;

import static java.util.Objects.requireNonNull;

import dev.lakestream.bench.Orders;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.core.execution.JobClient;

/**
 * When each record was due and when it first arrived, by the clock of the one JVM that both ends
 * run in. Counting from the due time, a sink that blocks adds to the latency of all that wait.
 */
final class Latencies {
  private static final AtomicReference<Latencies> CURRENT = new AtomicReference<>();

  private final AtomicLongArray due;
  private final AtomicLongArray arrived;
  private final AtomicInteger missing;
  private final CompletableFuture<Boolean> complete = new CompletableFuture<>();

  private Latencies(int records) {
    due = new AtomicLongArray(records);
    arrived = new AtomicLongArray(records);
    missing = new AtomicInteger(records);
  }

  static Latencies start(int records) {
    Latencies latencies = new Latencies(records);
    CURRENT.set(latencies);
    return latencies;
  }

  static byte[] receive(byte[] event) {
    int number = Math.toIntExact(Orders.numberOf(event));
    if (!Arrays.equals(event, Orders.json(number))) {
      throw new IllegalStateException("Order " + number + " was changed on its way");
    }
    requireNonNull(CURRENT.get()).arrive(number);
    return event;
  }

  void arrive(int number) {
    if (arrived.compareAndSet(number, 0, System.nanoTime()) && missing.decrementAndGet() == 0) {
      complete.complete(true);
    }
  }

  /** Waits for every record, or for the job to fail. */
  void await(JobClient job) throws Exception {
    CompletableFuture.anyOf(complete, job.getJobExecutionResult()).get();
  }

  /** In the order of sending. */
  double[] millis() {
    if (!complete.isDone()) {
      throw new IllegalStateException(missing + " orders have not arrived");
    }
    return IntStream.range(0, due.length())
        .boxed()
        .sorted((one, other) -> Long.compare(due.get(one), due.get(other)))
        .mapToDouble(number -> (arrived.get(number) - due.get(number)) / 1e6)
        .toArray();
  }

  /** Makes orders at a steady rate. */
  static final class Sender implements MapFunction<Long, byte[]> {
    private final long intervalNanos;
    private long nextNanos;

    Sender(int perSecond) {
      intervalNanos = TimeUnit.SECONDS.toNanos(1) / perSecond;
    }

    @Override
    public byte[] map(Long number) {
      nextNanos = nextNanos == 0 ? System.nanoTime() : nextNanos + intervalNanos;
      for (long early = nextNanos - System.nanoTime();
          early > 0;
          early = nextNanos - System.nanoTime()) {
        LockSupport.parkNanos(early);
      }
      requireNonNull(CURRENT.get()).due.set(number.intValue(), nextNanos);
      return Orders.json(number);
    }
  }
}
