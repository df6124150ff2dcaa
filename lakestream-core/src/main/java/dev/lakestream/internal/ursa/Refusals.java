package dev.lakestream.internal.ursa;

import dev.lakestream.api.LakestreamException;

/** The error for a change that is the attached cluster's to make. */
public final class Refusals {
  private Refusals() {}

  /** {@code action} finishes the sentence "Cannot". */
  public static LakestreamException of(String action) {
    return LakestreamException.Kind.INVALID.error(
        "Cannot %s: this warehouse is attached to an Ursa cluster, which owns its catalog and files. We only read and append there. Use the cluster's own tools.",
        action);
  }
}
