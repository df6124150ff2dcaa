package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.schema.ColumnType;
import java.util.Locale;

/**
 * Why a value does not fit. Each level that it is thrown through adds its own part of the path, so
 * good records pay nothing for keeping track of it.
 */
public final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int SHOWN_CHARS = 60;

  private final String reason;
  private final String path;

  public Misfit(String reason) {
    this(reason, "");
  }

  private Misfit(String reason, String path) {
    super(reason, null, false, false);
    this.reason = reason;
    this.path = path;
  }

  public static Misfit forbiddenNull() {
    return new Misfit("it is null, but declared NOT NULL");
  }

  public static Misfit missing() {
    return new Misfit("it is missing, but declared NOT NULL");
  }

  public static Misfit onlyNull() {
    return new Misfit("the schema allows only null here");
  }

  public static Misfit notInEnum(String name) {
    return new Misfit("the enum has no symbol '" + shortened(name) + "'");
  }

  public static Misfit repeatedKey() {
    return new Misfit("the map key is repeated");
  }

  public static Misfit outOfRange() {
    return new Misfit("it is out of range");
  }

  /** Adds the value and the type that the cause is about. */
  public Misfit about(String value, ColumnType type) {
    String typeName = type.children().isEmpty() ? type.toString() : type.kind().name();
    return new Misfit(shortened(value) + " does not fit " + typeName + ": " + reason, path);
  }

  public Misfit inField(String name) {
    return new Misfit(reason, "." + shortened(name) + path);
  }

  public Misfit atIndex(int index) {
    return new Misfit(reason, "[" + index + "]" + path);
  }

  public Misfit atKey(String key) {
    return new Misfit(reason, "[\"" + shortened(key) + "\"]" + path);
  }

  /** The field and the cause. */
  public String describe() {
    String field = path.startsWith(".") ? path.substring(1) : path;
    return printable(field.isEmpty() ? reason : "field '" + field + "': " + reason);
  }

  public static String shortened(String text) {
    return text.length() <= SHOWN_CHARS ? text : text.substring(0, SHOWN_CHARS) + "...";
  }

  /** Reasons go into logs and text columns, so they are one line of valid Unicode. */
  private static String printable(String text) {
    StringBuilder printable = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      if (Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE) {
        printable.append(String.format(Locale.ROOT, "\\u%04X", point));
      } else {
        printable.appendCodePoint(point);
      }
    }
    return printable.toString();
  }
}
