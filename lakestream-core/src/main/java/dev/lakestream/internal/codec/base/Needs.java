package dev.lakestream.internal.codec.base;

import java.util.BitSet;

/**
 * What a caller will use of a decoded record, so that a format can spare itself the rest. It never
 * changes which records are bad.
 *
 * @param unread the columns, by position, whose values it will not look at. They are null where
 *     they should be, but may otherwise hold anything.
 * @param spelling whether it wants to be told the {@link Spelling}
 */
public record Needs(BitSet unread, boolean spelling) {
  public static final Needs VALUES = new Needs(new BitSet(), false);
  public static final Needs VALUES_AND_SPELLING = new Needs(new BitSet(), true);
}
