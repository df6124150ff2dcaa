package dev.lakestream.internal.store;

/** A stored record whose components must agree with each other. */
public interface SelfChecking {
  /**
   * Called as the record is stored and as it is read, once its components are known to be there.
   *
   * @throws RuntimeException if they do not agree
   */
  void checkStored();

  /** {@code problem} describes the record if the condition is false. */
  static void require(boolean holds, String problem) {
    if (!holds) {
      throw new IllegalArgumentException(problem);
    }
  }
}
