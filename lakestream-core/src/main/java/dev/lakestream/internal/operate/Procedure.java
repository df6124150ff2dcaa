package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.ursa.Refusals;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator does with SQL's CALL. Most are changes to the stream that is named first. */
public final class Procedure {
  private static final Parameter<String> STREAM =
      Parameter.required(
          "stream_name",
          String.class,
          "The stream, as `namespace.name`. With no dot, it is in the namespace `default`.");

  private final String name;
  private final String description;
  private final List<Parameter<?>> parameters;
  private final List<Column> columns;
  private final BiFunction<Warehouse, Map<Parameter<?>, Object>, List<ResultRow>> body;

  /** A change to one stream of an owned warehouse. */
  <T> Procedure(
      String name,
      String description,
      List<Parameter<?>> moreParameters,
      Layout<T> layout,
      Function<Call, List<T>> body) {
    this(
        name,
        description,
        Stream.concat(Stream.of(STREAM), moreParameters.stream()).toList(),
        layout,
        (warehouse, given) -> body.apply(onStream(name, warehouse, given)));
  }

  private <T> Procedure(
      String name,
      String description,
      List<Parameter<?>> parameters,
      Layout<T> layout,
      BiFunction<Warehouse, Map<Parameter<?>, Object>, List<T>> body) {
    this.name = name;
    this.description = description;
    this.parameters = parameters;
    this.columns = layout.columns();
    this.body = body.andThen(rows -> rows.stream().map(layout::toRow).toList());
  }

  /** One that is given only its arguments that are not NULL, and loads no stream. */
  static <T> Procedure ofWarehouse(
      String name,
      String description,
      List<Parameter<?>> parameters,
      Layout<T> layout,
      BiFunction<Warehouse, Map<Parameter<?>, Object>, List<T>> body) {
    return new Procedure(name, description, parameters, layout, body);
  }

  public String name() {
    return name;
  }

  public String description() {
    return description;
  }

  /** A nullable one is optional. Those come last. */
  public List<Column> parameters() {
    return parameters.stream().map(Parameter::toColumn).toList();
  }

  /** The columns of its result. */
  public List<Column> columns() {
    return columns;
  }

  /**
   * Checks all arguments, and only then makes the change.
   *
   * @param arguments one for each parameter, as a {@link ResultRow} would hold it; null if omitted
   */
  public List<ResultRow> call(Warehouse warehouse, List<? extends @Nullable Object> arguments) {
    Map<Parameter<?>, Object> given = new HashMap<>();
    for (int i = 0; i < parameters.size(); i++) {
      Parameter<?> parameter = parameters.get(i);
      Object argument = arguments.get(i);
      if (argument != null) {
        given.put(parameter, argument);
      } else if (!parameter.optional()) {
        throw INVALID.error(
            "Cannot call %s with NULL for %s. Give it a value.", name, parameter.name());
      }
    }
    return body.apply(warehouse, given);
  }

  private static Call onStream(String name, Warehouse warehouse, Map<Parameter<?>, Object> given) {
    StreamDescriptor stream =
        warehouse.streams().load(StreamId.parse((String) requireNonNull(given.get(STREAM))));
    if (stream.isAttached()) {
      throw Refusals.of("call " + name + " on stream " + stream.id());
    }
    return new Call(name, warehouse, stream, given);
  }
}
