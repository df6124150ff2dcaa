package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.codec.ExternalSchema;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The schema that a stream's producers write by, where its option {@code schema} holds it. */
final class ProducerSchemas {
  private ProducerSchemas() {}

  static Optional<ExternalSchema> of(StreamId stream, Map<String, String> options) {
    Format format = StreamOptions.FORMAT.get(options);
    Optional<String> text = StreamOptions.SCHEMA.get(options);
    Optional<String> message = StreamOptions.SCHEMA_MESSAGE.get(options);
    if (message.isPresent() && (text.isEmpty() || format != Format.PROTOBUF)) {
      throw INVALID.error(
          "Cannot use option 'schema.message' for stream %s: it names a message of a Protobuf 'schema'. Remove it, or set 'format' and 'schema'.",
          stream);
    }
    return text.map(
        schema ->
            new ExternalSchema(type(stream, format), schema, List.of(), message.orElse(null)));
  }

  /** The columns of a new stream: its schema's, or else those that were declared. */
  static List<Column> columns(StreamId stream, StreamSpec spec) {
    List<Column> declared = spec.columns();
    List<Column> columns =
        StreamOptions.requireKey(
            of(stream, spec.options()).map(ExternalSchema::columns).orElse(declared),
            spec.options());
    if (columns.isEmpty()) {
      throw INVALID.error(
          "Cannot create stream %s with no columns. Declare some, or give a 'schema' or 'subject' that is not blank.",
          stream);
    }
    checkDeclared(stream, declared, StreamOptions.SCHEMA, columns);
    return columns;
  }

  /** The name of the registry's subject that has the schemas instead, if there is one. */
  static Optional<String> subjectName(StreamId stream, Map<String, String> options) {
    Optional<String> name = StreamOptions.SUBJECT.get(options);
    if (name.isPresent() && StreamOptions.SCHEMA.get(options).isPresent()) {
      throw INVALID.error(
          "Cannot give stream %s both a 'schema' and a 'subject'. Remove one.", stream);
    }
    name.ifPresent(given -> UserNames.check(given, Limit.OTHER_NAME, "subject name"));
    return name.map(given -> given.equals("auto") ? Subject.defaultName(stream.name()) : given);
  }

  static void checkDeclared(
      StreamId stream, List<Column> declared, Option<?> source, List<Column> columns) {
    if (!declared.isEmpty() && !match(declared, columns)) {
      throw INVALID.error(
          "Cannot create stream %s with the columns (%s): its option '%s' gives (%s). Declare those, or none.",
          stream, Column.toSql(declared), source.key(), Column.toSql(columns));
    }
  }

  private static SchemaType type(StreamId stream, Format format) {
    return switch (format) {
      case JSON -> SchemaType.JSON;
      case AVRO -> SchemaType.AVRO;
      case PROTOBUF -> SchemaType.PROTOBUF;
      case RAW ->
          throw INVALID.error(
              "Cannot use option 'schema' for stream %s: its format is raw. Remove it, or set 'format' to the schema's.",
              stream);
    };
  }

  private static boolean match(List<Column> declared, List<Column> actual) {
    return declared.size() == actual.size()
        && IntStream.range(0, actual.size()).allMatch(i -> match(declared.get(i), actual.get(i)));
  }

  /** A declaration may leave out NOT NULL. */
  private static boolean match(Column declared, Column actual) {
    ColumnType type = declared.type();
    return declared.name().equals(actual.name())
        && (declared.nullable() || !actual.nullable())
        && type.withChildren(actual.type().children()).equals(actual.type())
        && match(type.children(), actual.type().children());
  }
}
