package dev.lakestream.internal.read;

import java.io.Serializable;

/**
 * What a scan does on reaching offsets that were trimmed.
 *
 * @param remedy for {@code FAIL}, the sentence that tells the user how to go on
 */
public record TrimPolicy(Action action, String remedy) implements Serializable {
  public static final TrimPolicy SKIP = new TrimPolicy(Action.SKIP, "");

  /** For compaction: the table gets every record, even those hidden from the stream's readers. */
  public static final TrimPolicy READ_ANYWAY = new TrimPolicy(Action.READ_ANYWAY, "");

  public static final TrimPolicy FAIL = fail("Start from the earliest offset instead.");

  /** The choices. */
  public enum Action {
    FAIL,
    SKIP,
    READ_ANYWAY
  }

  public static TrimPolicy fail(String remedy) {
    return new TrimPolicy(Action.FAIL, remedy);
  }
}
