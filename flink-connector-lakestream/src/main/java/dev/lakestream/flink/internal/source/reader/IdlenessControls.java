package dev.lakestream.flink.internal.source.reader;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.streaming.api.operators.util.PausableRelativeClock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts of Flink's watermark machinery that keep a split with backlog from going idle.
 *
 * <p>{@link ReaderOutput} is not enough for that. Flink marks a split idle and moves the watermark
 * past it in one timer call, so {@code markActive} always comes too late. But it measures each
 * split's idle time on a clock that it stops under back pressure and alignment, and we stop that
 * clock for backlog too. The clock is private, so this class, and no other, uses reflection.
 */
final class IdlenessControls {
  private static final Logger LOG = LoggerFactory.getLogger(IdlenessControls.class);
  private static final String SPLIT_STATUS =
      "org.apache.flink.api.common.eventtime.CombinedWatermarkStatus$PartialWatermark";

  private final Map<?, ?> clocks;
  private final Map<?, ?> statuses;
  private final Field idle;
  private final WatermarkOutput allSplits;

  private IdlenessControls(ReaderOutput<?> output) throws ReflectiveOperationException {
    Object splitOutputs = read(output, "splitLocalOutputs");
    Object multiplexer = read(splitOutputs, "watermarkMultiplexer");
    this.clocks = (Map<?, ?>) read(splitOutputs, "inputActivityClocks");
    this.statuses = (Map<?, ?>) read(multiplexer, "watermarkPerOutputId");
    this.allSplits = (WatermarkOutput) read(multiplexer, "underlyingOutput");
    this.idle =
        field(Class.forName(SPLIT_STATUS, false, multiplexer.getClass().getClassLoader()), "idle");
  }

  /** Empty, with a warning, on a Flink whose classes differ. */
  static Optional<IdlenessControls> of(ReaderOutput<?> output) {
    try {
      return Optional.of(new IdlenessControls(output));
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.warn(
          "On this version of Flink, an idle timeout also applies to partitions that have unread records",
          e);
      return Optional.empty();
    }
  }

  void stopClock(String split) {
    clock(split).pause();
  }

  void startClock(String split) {
    clock(split).unPause();
  }

  boolean isIdle(String split) {
    try {
      return idle.getBoolean(statuses.get(split));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * The splits as one. Flink counts them as idle until their first watermark, and after an idle
   * time until their next, whatever each split says.
   */
  WatermarkOutput allSplits() {
    return allSplits;
  }

  private PausableRelativeClock clock(String split) {
    return (PausableRelativeClock) requireNonNull(clocks.get(split));
  }

  private static Object read(Object owner, String name) throws ReflectiveOperationException {
    return requireNonNull(field(owner.getClass(), name).get(owner));
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
