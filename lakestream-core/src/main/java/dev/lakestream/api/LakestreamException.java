package dev.lakestream.api;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Every failure that Lakestream reports. Its {@link #kind()} says what a caller can do next. */
public final class LakestreamException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What went wrong, sorted by remedy. */
  public enum Kind {
    /** An option, name, type or record is not acceptable. Correct it. */
    INVALID,
    /** The namespace, stream or object does not exist, or no longer does. */
    NOT_FOUND,
    /** The name is taken. */
    ALREADY_EXISTS,
    /** Records that were asked for are gone: trimmed, or given up before their commit. */
    DATA_LOSS,
    /** Stored data is damaged. Trying again will not help. */
    CORRUPT,
    /** A store failed. A write may or may not have happened; trying again may help. */
    UNAVAILABLE;

    /** Makes an exception of this kind from a {@link String#format} pattern. */
    @FormatMethod
    public LakestreamException error(String format, @Nullable Object... arguments) {
      return new LakestreamException(this, String.format(Locale.ROOT, format, arguments), null);
    }

    /** Makes an exception of this kind that keeps its cause. */
    @FormatMethod
    public LakestreamException error(
        Throwable cause, String format, @Nullable Object... arguments) {
      return new LakestreamException(this, String.format(Locale.ROOT, format, arguments), cause);
    }
  }

  private final Kind kind;

  private LakestreamException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** What went wrong, and so what may help. */
  public Kind kind() {
    return kind;
  }
}
