package dev.lakestream.simulation.stores;

import dev.lakestream.simulation.runtime.Node;
import dev.lakestream.simulation.runtime.Scheduler;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Consumer;

/** What happened, in order. Two runs with the same digest took the same steps at the same times. */
public final class Trace {
  private final Scheduler scheduler;
  private final Consumer<String> printer;
  private long digest;

  /** With a null printer it keeps only the digest. */
  public Trace(Scheduler scheduler, Consumer<String> printer) {
    this.scheduler = scheduler;
    this.printer = printer;
  }

  public long digest() {
    return digest;
  }

  public void event(Node node, String text) {
    if (printer != null) {
      printer.accept(Instant.ofEpochMilli(scheduler.now()) + " " + node + " ** " + text);
    }
  }

  void call(Node node, String kind, String subject) {
    digest = 31 * digest + Objects.hash(scheduler.now(), node.toString(), kind);
    if (printer != null) {
      printer.accept(
          Instant.ofEpochMilli(scheduler.now()) + " " + node + " " + kind + " " + subject);
    }
  }
}
