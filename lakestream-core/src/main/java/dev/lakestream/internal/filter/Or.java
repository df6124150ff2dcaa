package dev.lakestream.internal.filter;

import dev.lakestream.internal.schema.Column;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Any part. */
record Or(List<Filter> parts) implements Filter {
  @Override
  public boolean mayMatch(Function<Column, Bounds> bounds) {
    return parts.stream().anyMatch(part -> part.mayMatch(bounds));
  }

  @Override
  public Filter negate() {
    return new And(parts.stream().map(Filter::negate).toList());
  }

  @Override
  public boolean prunes() {
    return parts.stream().allMatch(Filter::prunes);
  }

  @Override
  public Filter restrictedTo(Predicate<Column> kept) {
    return new Or(parts.stream().map(part -> part.restrictedTo(kept)).toList());
  }

  @Override
  public String toString() {
    return parts.stream().map(Filter::toString).collect(Collectors.joining(" OR ", "(", ")"));
  }
}
