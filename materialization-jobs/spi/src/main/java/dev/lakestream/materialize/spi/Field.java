package dev.lakestream.materialize.spi;

import java.util.List;

/** A column, or a part of one. Over time its type may widen, and it may become nullable. */
public interface Field {
  /** The types, each with the class of its values in {@link Rows#get}. */
  enum Type {
    /** Boolean. */
    BOOLEAN,
    /** Integer. */
    TINYINT,
    /** Integer. */
    SMALLINT,
    /** Integer. */
    INT,
    /** Long. */
    BIGINT,
    /** Float. */
    FLOAT,
    /** Double. */
    DOUBLE,
    /** BigDecimal. */
    DECIMAL,
    /** LocalDate. */
    DATE,
    /** LocalTime. */
    TIME,
    /** LocalDateTime. */
    TIMESTAMP,
    /** Instant. */
    TIMESTAMP_LTZ,
    /** String. */
    STRING,
    /** A byte array. */
    BYTES,
    /** A List, with one value for each child. */
    ROW,
    /** A List. */
    ARRAY,
    /** A Map. */
    MAP
  }

  /** It stays through renames, and is never used for another field. */
  int id();

  /** It differs from its siblings' in more than letter case. */
  String name();

  /** Its kind of type. */
  Type type();

  /** The digits of a decimal, or the fraction digits of a time; else 0. */
  int precision();

  /** The fraction digits of a decimal; else 0. */
  int scale();

  /** Whether a row that is no delete may have null here. */
  boolean nullable();

  /** A row's fields, an array's element, or a map's key and value; else none. */
  List<Field> children();
}
