package dev.lakestream.simulation.stores;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.simulation.runtime.Node;
import dev.lakestream.simulation.runtime.Scheduler;
import dev.lakestream.simulation.runtime.Timeline;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Carries calls to the stores, and decides what goes wrong. Each seed picks some kinds of fault,
 * and for each a few kinds of call at which it strikes often. Narrow windows are so hit far more
 * often than by an even chance.
 */
public final class Network {
  private static final int MOST_CALLS = 40_000;

  private final Scheduler scheduler;
  private final Timeline timeline;
  private final Random random;
  private final Trace trace;
  private final Node wire;
  private final long salt;
  private final double giveWayChance;
  private final Map<Fault, Integer> budgets = new EnumMap<>(Fault.class);
  private final Map<Fault, Pattern> aims = new EnumMap<>(Fault.class);
  private final Map<String, Long> throttledUntil = new HashMap<>();
  private final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
  private int calls;

  /** A kind of call, such as a put of a journal's head, and what this one is for. */
  public record Call(String store, String kind, String subject) {}

  /** {@code aims} gives some faults a pattern for the kinds of call at which they strike often. */
  public Network(
      Scheduler scheduler, Timeline timeline, Random random, Trace trace, Map<Fault, String> aims) {
    aims.forEach((fault, kinds) -> this.aims.put(fault, Pattern.compile(kinds)));
    this.scheduler = scheduler;
    this.timeline = timeline;
    this.random = random;
    this.trace = trace;
    this.wire = scheduler.start("network", 0);
    this.salt = random.nextLong();
    this.giveWayChance = random.nextDouble(0.05, 0.6);
    for (Fault fault : Fault.values()) {
      int most = fault == Fault.STALE ? 60 : 12;
      boolean isOff = aims.isEmpty() ? random.nextInt(3) == 0 : random.nextInt(4) > 0;
      budgets.put(fault, aims.containsKey(fault) ? most : isOff ? 0 : random.nextInt(1, most));
    }
  }

  public int calls() {
    return calls;
  }

  public Map<Fault, Integer> struck() {
    return struck;
  }

  public Random random() {
    return random;
  }

  public Link linkOf(Node node) {
    return new Link() {
      @Override
      public <T> T read(Call call, Supplier<T> request) {
        return send(node, call, request, false);
      }

      @Override
      public <T> T write(Call call, Supplier<T> request) {
        return send(node, call, request, true);
      }
    };
  }

  private <T> T send(Node node, Call call, Supplier<T> request, boolean isWrite) {
    if (!scheduler.isOnFiber()) {
      // One of Iceberg's own threads, for which a fiber is waiting.
      return request.get();
    }
    node.checkAlive();
    if (++calls > MOST_CALLS) {
      throw scheduler.fail(new IllegalStateException(node + " repeats " + call + " for ever"));
    }
    interrupt(node, call, Fault.CRASH_BEFORE, Fault.PAUSE_BEFORE);
    travel(node, call);
    if (strikes(node, Fault.THROTTLE, call)) {
      throttledUntil.put(call.store(), scheduler.now() + random.nextInt(8_000));
    }
    if (scheduler.now() < throttledUntil.getOrDefault(call.store(), 0L)
        || strikes(node, Fault.FAIL, call)) {
      throw unavailable(call);
    }
    if (isWrite && strikes(node, Fault.LAND_LATE, call)) {
      landLater(node, call, request);
      throw unavailable(call);
    }
    T answer = land(node, call, request);
    if (isWrite && strikes(node, Fault.RESEND, call)) {
      scheduler.sleep(random.nextInt(200));
      answer = land(node, call, request);
    }
    if (isWrite && strikes(node, Fault.ECHO, call)) {
      landLater(node, call, request);
    }
    interrupt(node, call, Fault.CRASH_AFTER, Fault.PAUSE_AFTER);
    if (isWrite && strikes(node, Fault.LOSE_REPLY, call)) {
      throw unavailable(call);
    }
    return answer;
  }

  private <T> T land(Node node, Call call, Supplier<T> request) {
    trace.call(node, call.kind(), call.subject());
    return request.get();
  }

  private void landLater(Node node, Call call, Supplier<?> request) {
    wire.spawn(
        someTimeLater() - scheduler.now(),
        () -> {
          trace.event(node, "a late copy lands");
          land(node, call, request);
        });
  }

  private void travel(Node node, Call call) {
    if (strikes(node, Fault.DELAY, call)) {
      scheduler.sleep(random.nextBoolean() ? random.nextInt(3_000) : random.nextInt(400_000));
    } else if (random.nextDouble() < giveWayChance) {
      scheduler.sleep(random.nextInt(20));
    } else {
      scheduler.tick();
    }
  }

  private void interrupt(Node node, Call call, Fault crash, Fault pause) {
    if (strikes(node, crash, call)) {
      node.kill();
    } else if (strikes(node, pause, call)) {
      node.pauseUntil(someTimeLater());
      scheduler.sleep(0);
    }
    node.checkAlive();
  }

  /** In this round, or in the middle of a later one. */
  private long someTimeLater() {
    long now = scheduler.now();
    int rounds = random.nextBoolean() ? random.nextInt(3) : random.nextInt(3, 10);
    return (rounds == 0 ? now : Math.max(now, timeline.after(now, rounds))) + random.nextInt(1_500);
  }

  boolean strikes(Node node, Fault fault, Call call) {
    int budget = budgets.get(fault);
    if (budget == 0
        || scheduler.now() < timeline.firstMillis()
        || scheduler.now() >= timeline.calmMillis()
        || random.nextDouble() >= (isFavourite(fault, call) ? 0.3 : 0.0003)) {
      return false;
    }
    budgets.put(fault, budget - 1);
    node.onFault();
    struck.merge(fault, 1, Integer::sum);
    trace.event(node, fault + " at " + call.kind());
    return true;
  }

  private boolean isFavourite(Fault fault, Call call) {
    if (aims.containsKey(fault)) {
      return aims.get(fault).matcher(call.kind()).matches();
    }
    long mixed =
        (salt + 31L * call.kind().hashCode() + fault.name().hashCode()) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 31)) * 0xBF58476D1CE4E5B9L;
    return (mixed >>> 40) % (fault == Fault.STALE ? 5 : 20) == 0;
  }

  private static LakestreamException unavailable(Call call) {
    return LakestreamException.Kind.UNAVAILABLE.error("The store failed at %s", call.kind());
  }
}
