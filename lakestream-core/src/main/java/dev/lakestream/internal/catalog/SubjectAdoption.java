package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.codec.ExternalSchema;
import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.registry.Lineage;
import dev.lakestream.internal.registry.RecordType;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.registry.SchemaRegistry.Version;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Turns a subject's versions, one after another, into a stream's schema versions or refusals. */
final class SubjectAdoption {

  private static final int MAX_REASON_LENGTH = 500;

  private final SchemaRegistry registry;
  private StreamDescriptor stream;
  private Lineage lineage = Lineage.NONE;

  private SubjectAdoption(SchemaRegistry registry, StreamDescriptor stream) {
    this.registry = registry;
    this.stream = stream;
    for (StreamSchema version : stream.schemas()) {
      lineage = lineage.then(subject().schema(version.version()).fields(), version.columns());
    }
  }

  /** The stream with those of the versions that it has not met. It may have no schema yet. */
  static StreamDescriptor extend(
      SchemaRegistry registry, StreamDescriptor stream, List<Version> listed) {
    List<Version> known = requireNonNull(stream.subject()).versions();
    if (known.containsAll(listed)) {
      return stream;
    }
    SubjectAdoption adoption = new SubjectAdoption(registry, stream);
    listed.stream().filter(version -> !known.contains(version)).forEach(adoption::decide);
    return adoption.stream;
  }

  /**
   * A new stream, which has no schema yet, with its subject's latest version and as much of the
   * history as leads to it.
   */
  static StreamDescriptor begin(SchemaRegistry registry, StreamDescriptor blank) {
    Subject subject = requireNonNull(blank.subject());
    Version latest =
        registry
            .latest(subject.name())
            .orElseThrow(
                () ->
                    NOT_FOUND.error(
                        "Cannot create stream %s: the schema registry has no subject '%s'. Register its schema first, or correct option 'subject'.",
                        blank.id(), subject.name()));
    StreamDescriptor alone = extend(registry, blank, List.of(latest));
    if (alone.schemas().isEmpty()) {
      throw INVALID.error(
          "Cannot create stream %s from version %d of subject '%s'. %s",
          blank.id(),
          latest.number(),
          subject.name(),
          requireNonNull(alone.subject()).entries().get(0).refusal());
    }
    List<Version> listed = registry.versions(subject.name(), List.of(latest));
    Subject start = subject;
    for (Version first : listed) {
      StreamDescriptor stream = extend(registry, blank.withSubject(start), listed);
      if (requireNonNull(stream.subject()).entries().stream()
          .anyMatch(entry -> entry.version().equals(latest) && entry.adopted() != null)) {
        return stream;
      }
      start =
          start.refusing(
              first,
              "It does not lead to version " + latest.number() + ", where the stream began.");
    }
    return alone;
  }

  private void decide(Version version) {
    Subject.Entry earlier = subject().firstWith(version.id());
    if (earlier != null && earlier.refusal() != null) {
      refuse(version, earlier.refusal());
      return;
    }
    try {
      adopt(version, earlier != null);
    } catch (LakestreamException e) {
      if (e.kind() != INVALID) {
        throw e;
      }
      refuse(version, requireNonNull(e.getMessage()));
    }
  }

  private void refuse(Version version, String reason) {
    String brief = reason.substring(0, Math.min(reason.length(), MAX_REASON_LENGTH));
    stream = stream.withSubject(subject().refusing(version, brief));
  }

  private void adopt(Version version, boolean repeated) {
    ExternalSchema schema = registry.schema(subject().name(), version.id());
    Map<String, String> options = withFormatOf(schema);
    int last = stream.schemas().size();
    RecordType type =
        RecordType.of(
            schema,
            stream.option(StreamOptions.SCHEMA_MESSAGE).orElse(null),
            last == 0 ? null : subject().schema(last).message());
    List<ExternalField> fields = type.schema().fields();
    StreamSchema next = last == 0 ? first(fields, options) : next(fields, repeated);
    StreamDescriptor adopted =
        stream
            .altered(stream.logIds(), stream.settings().withOptions(options))
            .withSchema(next)
            .withSubject(subject().adopting(version, next.version(), type));
    if (!stream.isAttached()) {
      StreamRules.checkSize(adopted);
    }
    stream = adopted;
    lineage = lineage.then(fields, next.columns());
  }

  private Map<String, String> withFormatOf(ExternalSchema schema) {
    Map<String, String> options = new HashMap<>(stream.options());
    String format = schema.type().name().toLowerCase(Locale.ROOT);
    String key = StreamOptions.FORMAT.key();
    options.putIfAbsent(key, format);
    if (!StreamOptions.FORMAT.get(options).name().equals(schema.type().name())) {
      throw INVALID.error(
          "Its format is %s, and the stream's is %s. Use one format for both.",
          format, options.get(key));
    }
    return options;
  }

  private StreamSchema first(List<ExternalField> fields, Map<String, String> options) {
    StreamSchema schema =
        StreamSchema.create(StreamOptions.requireKey(ExternalField.columns(fields), options));
    StreamOptions.check(stream.id(), options, schema);
    return schema;
  }

  private StreamSchema next(List<ExternalField> fields, boolean repeated) {
    try {
      return next(lineage, fields);
    } catch (LakestreamException e) {
      // A repeated id's records are decoded as its first version, so its fields must keep their
      // ids.
      if (repeated) {
        throw e;
      }
      // A name that was dropped may come back as another field, of another type.
      return next(lineage.newestOnly(), fields);
    }
  }

  private StreamSchema next(Lineage from, List<ExternalField> fields) {
    List<Column> columns = StreamOptions.requireKey(from.continuedBy(fields), stream.options());
    StreamOptions.checkColumnChange(stream, columns);
    return stream.history().next(columns);
  }

  private Subject subject() {
    return requireNonNull(stream.subject());
  }
}
