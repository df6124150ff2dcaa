package dev.lakestream.internal.filter;

import dev.lakestream.internal.schema.Column;
import java.util.function.Function;
import java.util.function.Predicate;

/** A condition that says nothing of what is stored. */
record Unknown() implements Filter {
  @Override
  public boolean mayMatch(Function<Column, Bounds> bounds) {
    return true;
  }

  @Override
  public Filter negate() {
    return this;
  }

  @Override
  public boolean prunes() {
    return false;
  }

  @Override
  public Filter restrictedTo(Predicate<Column> kept) {
    return this;
  }

  @Override
  public String toString() {
    return "?";
  }
}
