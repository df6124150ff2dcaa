package dev.lakestream.internal.verify;

import java.util.List;
import java.util.Locale;

/**
 * The outcome of a check.
 *
 * @param findings damage first, and at most {@link #MOST_LISTED} of each severity
 * @param damage how many findings are damage, listed or not
 * @param objects how many WAL sections and Parquet files were looked at
 */
public record Report(
    List<Finding> findings, long damage, long warnings, long streams, long objects) {
  public static final int MOST_LISTED = 1000;

  public boolean isDamaged() {
    return damage > 0;
  }

  public String summary() {
    return String.format(
        Locale.ROOT,
        "Streams: %d. WAL sections and files: %d. Damage: %d. Warnings: %d.%s",
        streams,
        objects,
        damage,
        warnings,
        findings.size() < damage + warnings
            ? " Only the first " + MOST_LISTED + " of each severity are listed."
            : "");
  }
}
