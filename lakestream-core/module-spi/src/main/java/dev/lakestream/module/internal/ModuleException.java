package dev.lakestream.module.internal;

import org.jspecify.annotations.Nullable;

/** A module's failure. The core passes it on as its own exception of the same kind and message. */
public final class ModuleException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What went wrong, sorted by remedy. */
  public enum Kind {
    /** The options must change first, as when access is denied. */
    INVALID,
    NOT_FOUND,
    CORRUPT,
    /** Trying again may help. */
    UNAVAILABLE
  }

  private final Kind kind;

  public ModuleException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
