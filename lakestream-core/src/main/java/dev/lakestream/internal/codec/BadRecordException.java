package dev.lakestream.internal.codec;

/** One record does not fit its columns. The message is the reason, and names the field. */
public final class BadRecordException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadRecordException(String reason) {
    // A stream may hold millions of these, and the caller adds the position: no stack trace.
    super(reason, null, false, false);
  }
}
