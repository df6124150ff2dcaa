package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a read gave, or the damage that stopped it. A store that fails, refuses access or holds a
 * newer format says nothing about damage, so those failures are thrown.
 */
record Reading<T>(@Nullable T found, @Nullable LakestreamException damage) {
  static <T> Reading<T> of(Storage storage, Supplier<T> read) {
    try {
      return new Reading<>(storage.retrying(read), null);
    } catch (LakestreamException e) {
      if (e.kind() != CORRUPT && e.kind() != NOT_FOUND) {
        throw e;
      }
      return new Reading<>(null, e);
    }
  }

  boolean failed() {
    return damage != null;
  }

  boolean isMissing() {
    return damage != null && damage.kind() == NOT_FOUND;
  }

  T value() {
    return requireNonNull(found);
  }

  /** The error's words without its advice, since a finding has its own. */
  String problem() {
    return String.valueOf(requireNonNull(damage).getMessage())
        .replaceFirst("\\.? Restore [^.]*\\.$", ".")
        .replaceAll("\\s*\\R\\s*", " ");
  }

  /** None if the read succeeded. */
  List<Finding> toFindings(Fault fault, Place place, Repair repair) {
    return failed() ? List.of(new Finding(fault, place, problem(), repair)) : List.of();
  }
}
