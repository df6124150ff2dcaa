package dev.lakestream.simulation.actors;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A program, and the state that outlives its processes. */
public interface Role {
  /** A process of it. */
  interface Actor {
    /** A failure ends the process, and another is started. */
    void round();

    /** The streams whose drop would explain a failure. */
    default List<StreamRef> streams() {
      return List.of();
    }

    default void close() {}
  }

  /**
   * Makes no call to a store.
   *
   * @param isCurrent false once it has been given up for dead, and another has taken its place
   */
  Actor start(Client client, BooleanSupplier isCurrent);

  /** What its owner does once faults have stopped. */
  default void recover(Client client) {}
}
