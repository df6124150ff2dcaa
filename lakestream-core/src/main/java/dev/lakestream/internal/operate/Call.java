package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One call of a procedure.
 *
 * @param arguments those that were given and are not NULL, which all the required ones are
 */
record Call(
    String procedure,
    Warehouse warehouse,
    StreamDescriptor stream,
    Map<Parameter<?>, Object> arguments) {

  Storage storage() {
    return warehouse.storage();
  }

  <T> Optional<T> find(Parameter<T> parameter) {
    return Optional.ofNullable(parameter.type().cast(arguments.get(parameter)));
  }

  <T> T get(Parameter<T> parameter) {
    return find(parameter).orElseThrow();
  }

  void requireOneOf(Parameter<?>... alternatives) {
    List<Parameter<?>> all = List.of(alternatives);
    long given = all.stream().filter(arguments::containsKey).count();
    if (given != 1) {
      throw INVALID.error(
          "Cannot call %s on stream %s with %s of the arguments %s. Give exactly one.",
          procedure,
          stream.id(),
          given == 0 ? "none" : "several",
          String.join(", ", all.stream().map(Parameter::name).toList()));
    }
  }
}
