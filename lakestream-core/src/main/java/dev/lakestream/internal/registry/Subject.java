package dev.lakestream.internal.registry;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.ExternalSchema;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.registry.SchemaRegistry.Version;
import dev.lakestream.internal.schema.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a stream knows of its subject. It is part of the stream's record and only ever grows, so a
 * record is good or bad for ever, and for all who read it, once this can tell.
 *
 * @param entries in the order in which they were met
 * @param texts each schema text once, since versions mostly share their references
 * @param checkedUntil by partition, an offset below which every record was written before some
 *     listing of the subject that {@code entries} include. An id that is met there and is not among
 *     them was not the subject's, whatever is registered later. Only a partition that has had such
 *     an id is here.
 */
public record Subject(
    String name, List<Entry> entries, List<String> texts, Map<Integer, Long> checkedUntil)
    implements Serializable {

  /**
   * A version of the subject, either adopted or refused.
   *
   * @param validFrom {@code checkedUntil} as it was before this version was met
   */
  public record Entry(
      Version version,
      Map<Integer, Long> validFrom,
      @Nullable Adopted adopted,
      @Nullable String refusal)
      implements Serializable {}

  /**
   * A version that has become one of the stream's schema versions.
   *
   * @param text an index into the subject's texts
   * @param message the full name of the records' Protobuf message, which is at {@code
   *     messageIndexes}
   */
  public record Adopted(
      int schemaVersion,
      SchemaType type,
      int text,
      List<Reference> references,
      @Nullable String message,
      List<Integer> messageIndexes)
      implements Serializable {}

  /** {@code text} is an index into the subject's texts. */
  public record Reference(String name, int text) implements Serializable {}

  public Subject {
    entries = List.copyOf(entries);
    texts = List.copyOf(texts);
    checkedUntil = Map.copyOf(checkedUntil);
  }

  public static Subject named(String name) {
    return new Subject(name, List.of(), List.of(), Map.of());
  }

  /** The subject that producers give a topic's values by default. */
  public static String defaultName(String topic) {
    return topic + "-value";
  }

  public List<Version> versions() {
    return entries.stream().map(Entry::version).toList();
  }

  /** The entry that decides for an id, which may be registered again after a deletion. */
  public @Nullable Entry firstWith(int id) {
    for (Entry entry : entries) {
      if (entry.version().id() == id) {
        return entry;
      }
    }
    return null;
  }

  /** Whether a record with that id is known to be good or bad, with no need of the registry. */
  public boolean canTell(int id, int partition, long offset) {
    return firstWith(id) != null || offset < checkedUntil.getOrDefault(partition, 0L);
  }

  /**
   * The stream's schema version for a record of which it {@link #canTell}.
   *
   * @throws BadRecordException if it has none
   */
  public int schemaVersionOf(int id, int partition, long offset) {
    Entry entry = firstWith(id);
    if (entry == null || offset < entry.validFrom().getOrDefault(partition, 0L)) {
      throw new BadRecordException(
          "schema id " + id + " was not in subject '" + name + "' when it was written");
    }

    if (entry.adopted() == null) {
      throw new BadRecordException(
          "schema id %s is version %s of subject '%s', which the stream has refused (%s)"
              .formatted(id, entry.version().number(), name, entry.refusal()));
    }
    return entry.adopted().schemaVersion();
  }

  public ExternalSchema schema(int schemaVersion) {
    Adopted adopted = requireNonNull(entryOf(schemaVersion).adopted());
    return new ExternalSchema(
        adopted.type(),
        texts.get(adopted.text()),
        adopted.references().stream()
            .map(used -> new ExternalSchema.Reference(used.name(), texts.get(used.text())))
            .toList(),
        adopted.message());
  }

  /** A new codec for framed values of that schema version, which has those columns. */
  public RowCodec codec(int schemaVersion, List<Column> columns) {
    Entry entry = entryOf(schemaVersion);
    Adopted adopted = requireNonNull(entry.adopted());
    return new FramedCodec(
        schema(schemaVersion).codec(columns),
        entry.version().id(),
        adopted.message(),
        adopted.messageIndexes());
  }

  private Entry entryOf(int schemaVersion) {
    return entries.stream()
        .filter(
            entry -> entry.adopted() != null && entry.adopted().schemaVersion() == schemaVersion)
        .findFirst()
        .orElseThrow();
  }

  public Subject adopting(Version version, int schemaVersion, RecordType type) {
    ExternalSchema schema = type.schema();
    List<String> more = new ArrayList<>(texts);
    Adopted adopted =
        new Adopted(
            schemaVersion,
            schema.type(),
            intern(schema.text(), more),
            schema.references().stream()
                .map(used -> new Reference(used.name(), intern(used.text(), more)))
                .toList(),
            schema.message(),
            type.messageIndexes());
    return with(new Entry(version, checkedUntil, adopted, null), more);
  }

  public Subject refusing(Version version, String reason) {
    return with(new Entry(version, checkedUntil, null, reason), texts);
  }

  /** Call once it has every version of a listing that began after the partition had that end. */
  public Subject checked(int partition, long endOffset) {
    Map<Integer, Long> further = new HashMap<>(checkedUntil);
    further.merge(partition, endOffset, Math::max);
    return new Subject(name, entries, texts, further);
  }

  private Subject with(Entry entry, List<String> newTexts) {
    return new Subject(
        name, Stream.concat(entries.stream(), Stream.of(entry)).toList(), newTexts, checkedUntil);
  }

  private static int intern(String text, List<String> texts) {
    if (!texts.contains(text)) {
      texts.add(text);
    }
    return texts.indexOf(text);
  }
}
