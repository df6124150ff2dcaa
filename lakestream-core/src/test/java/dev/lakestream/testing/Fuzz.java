package dev.lakestream.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.codec.BadRecordException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Feeds a decoder damaged copies of a valid input. Each must give a result or a refusal that names
 * the input, with no hang, and with about the allocation that the valid input takes.
 *
 * <p>{@code -Dfuzz.factor=N} makes N times as many copies, and prints how they fared.
 */
public final class Fuzz {
  private static final int FACTOR = Integer.getInteger("fuzz.factor", 1);
  private static final long SPARE_BYTES = 6 << 20;
  private static final long BYTES_PER_INPUT_BYTE = 512;
  private static final long HANG_CPU_NANOS = TimeUnit.SECONDS.toNanos(20);

  private final String target;
  private final long seed;
  private final int copies;
  private final Map<String, Integer> outcomes = new TreeMap<>();
  private final Map<String, AssertionError> failures = new LinkedHashMap<>();
  private Predicate<Throwable> isRefusal = failure -> false;
  private boolean guarded;
  private volatile byte[] current = {};

  /** Makes a damaged copy, and leaves the original alone. */
  public interface Mutation {
    byte[] apply(byte[] valid, Random random);
  }

  /** Returns a value that can be compared. It must do its work on the calling thread. */
  public interface Decoder {
    Object decode(byte[] input) throws Exception;
  }

  public Fuzz(String target, long seed, int copies) {
    this.target = target;
    this.seed = seed;
    this.copies = copies * FACTOR;
  }

  /** Allows our own error, if its message has one of these texts. */
  public Fuzz naming(String... names) {
    isRefusal =
        failure ->
            failure instanceof LakestreamException
                && Stream.of(names).anyMatch(failure.getMessage()::contains);
    return this;
  }

  /** Allows a record to become a dead letter. */
  public Fuzz orBadRecord() {
    isRefusal = isRefusal.or(BadRecordException.class::isInstance);
    return this;
  }

  /** A checksum guards the input, so a result must be the original one. */
  public Fuzz guarded() {
    guarded = true;
    return this;
  }

  public void run(byte[] valid, Mutation mutation, Decoder decoder) {
    FutureTask<Void> task = new FutureTask<>(() -> feed(valid, mutation, decoder));
    Thread worker = new Thread(task, "fuzz");
    worker.setDaemon(true);
    worker.start();
    await(task, worker);
    if (FACTOR > 1) {
      System.out.printf("fuzz | %s | %d | %s%n", target, copies, outcomes);
    }
    if (!failures.isEmpty()) {
      AssertionError all =
          new AssertionError(
              target + ", seed " + seed + ": " + String.join("\n", failures.keySet()));
      failures.values().forEach(all::addSuppressed);
      throw all;
    }
    assertThat(outcomes).as("what became of the copies of %s", target).containsKey("refused");
  }

  /**
   * A hang is told by the processor time of one input, which waiting for a turn does not add to.
   */
  private void await(Future<?> task, Thread worker) {
    byte[] seen = null;
    long since = 0;
    while (true) {
      try {
        task.get(1, TimeUnit.SECONDS);
        return;
      } catch (TimeoutException e) {
        if (seen != current) {
          seen = current;
          since = Allocation.cpuNanos(worker);
        } else if (Allocation.cpuNanos(worker) - since > HANG_CPU_NANOS) {
          AssertionError hang = new AssertionError(target + " hangs on " + shown(seen));
          hang.setStackTrace(worker.getStackTrace());
          throw hang;
        }
      } catch (InterruptedException | ExecutionException e) {
        throw new AssertionError(target + " did not get through, with seed " + seed, e);
      }
    }
  }

  private Void feed(byte[] valid, Mutation mutation, Decoder decoder) throws Exception {
    Object original = decoder.decode(valid);
    long usual = attempt(decoder, valid).allocated;
    Random random = new Random(seed);
    for (int copy = 0; copy < copies; copy++) {
      byte[] input = mutation.apply(valid, random);
      current = input;
      Attempt attempt = attempt(decoder, input);
      long allowed = 8 * usual + BYTES_PER_INPUT_BYTE * input.length + SPARE_BYTES;
      // Twice, since the first failure of its kind also loads classes.
      if (attempt.allocated > allowed && attempt(decoder, input).allocated > allowed) {
        note(
            "allocates too much",
            attempt.failure,
            attempt.allocated + " bytes for " + shown(input));
      }
      boolean same = attempt.failure == null && Objects.equals(attempt.result, original);
      if (attempt.failure != null && !isRefusal.test(attempt.failure)) {
        note("fails in the wrong way", attempt.failure, shown(input));
      } else if (attempt.failure == null && guarded && !same) {
        note("gives a wrong result", null, attempt.result + " for " + shown(input));
      }
      outcomes.merge(
          attempt.failure != null ? "refused" : same ? "same" : "other", 1, Integer::sum);
    }
    return null;
  }

  private static final class Attempt {
    Object result;
    Throwable failure;
    long allocated;
  }

  private static Attempt attempt(Decoder decoder, byte[] input) {
    Attempt attempt = new Attempt();
    attempt.allocated =
        Allocation.of(
            () -> {
              try {
                attempt.result = decoder.decode(input);
              } catch (Exception | VirtualMachineError | AssertionError e) {
                attempt.failure = e;
              }
            });
    return attempt;
  }

  /** Keeps one example of each kind, so that one run shows them all. */
  private void note(String what, Throwable failure, String example) {
    Throwable root = failure;
    while (root != null && root.getCause() != null) {
      root = root.getCause();
    }
    String kind =
        root == null
            ? what
            : what
                + ": "
                + root.getClass().getName()
                + " at "
                + Stream.of(root.getStackTrace())
                    .map(Object::toString)
                    .filter(frame -> frame.startsWith("dev.lakestream.internal"))
                    .findFirst()
                    .orElse("?");
    failures.computeIfAbsent(kind, first -> new AssertionError(example, failure));
  }

  private static String shown(byte[] input) {
    return HexFormat.of().formatHex(input, 0, Math.min(input.length, 2000));
  }
}
