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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change that an operator makes to a stream with SQL's CALL. Its first argument is the stream.
 */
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
  private final Function<Call, List<ResultRow>> body;

  <T> Procedure(
      String name,
      String description,
      List<Parameter<?>> moreParameters,
      Layout<T> layout,
      Function<Call, List<T>> body) {
    this.name = name;
    this.description = description;
    this.parameters = Stream.concat(Stream.of(STREAM), moreParameters.stream()).toList();
    this.columns = layout.columns();
    this.body = body.andThen(rows -> rows.stream().map(layout::toRow).toList());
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
    StreamDescriptor stream =
        warehouse.streams().load(StreamId.parse((String) requireNonNull(given.get(STREAM))));
    if (stream.isAttached()) {
      throw Refusals.of("call " + name + " on stream " + stream.id());
    }
    return body.apply(new Call(name, warehouse, stream, given));
  }
}
