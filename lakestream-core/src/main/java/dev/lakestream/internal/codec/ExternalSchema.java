package dev.lakestream.internal.codec;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.codec.avro.AvroSchema;
import dev.lakestream.internal.codec.base.ExternalField;
import dev.lakestream.internal.codec.base.ParsedSchema;
import dev.lakestream.internal.codec.json.JsonSchema;
import dev.lakestream.internal.codec.protobuf.ProtobufSchema;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.schema.Column;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A producer's own schema, as a registry returns it. It can be stored with {@code StoredJson}.
 *
 * <pre>{@code
 * ExternalSchema schema = new ExternalSchema(SchemaType.AVRO, text, references, null);
 * StreamSchema first = StreamSchema.create(schema.columns());
 * RowCodec codec = schema.codec(); // for the bytes after any framing
 * }</pre>
 *
 * <p>To carry field ids to a later version, walk both versions' {@link #fields()} together and pair
 * siblings by {@link ExternalField#continues}. A codec fills vectors by position, in the order and
 * types of its own version's {@link #columns()}; names and ids mean nothing to it.
 *
 * <p>Each method parses the text anew, so keep what it returns. Each throws an INVALID {@link
 * LakestreamException} if the text is malformed or names a type that no reference defines.
 *
 * @param references every schema that the text needs, directly or not. Each comes after those that
 *     it needs itself, as a depth-first walk lists them. Repeats do no harm.
 * @param message the full name of a Protobuf message of the text; null for its first, and for the
 *     other types
 */
public record ExternalSchema(
    SchemaType type, String text, List<Reference> references, @Nullable String message)
    implements Serializable {

  /** Named as in a registry's {@code schemaType}. */
  public enum SchemaType {
    AVRO,
    PROTOBUF,
    /** JSON Schema. */
    JSON
  }

  /**
   * A schema that another needs.
   *
   * @param name an Avro type's full name, the path in a Protobuf import, or the URL in a {@code
   *     $ref}. Nothing is ever fetched from it.
   */
  public record Reference(String name, String text) implements Serializable {
    public Reference {
      text = plain(text);
    }
  }

  public ExternalSchema {
    text = plain(text);
    references = List.copyOf(references);
  }

  /** The parsers refuse a byte order mark, and end a Protobuf comment only at a line feed. */
  private static String plain(String text) {
    return text.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
  }

  /** A schema that has no references. */
  public static ExternalSchema of(SchemaType type, String text) {
    return new ExternalSchema(type, text, List.of(), null);
  }

  /** Its columns, without ids. */
  public List<Column> columns() {
    return ExternalField.columns(fields());
  }

  /** The same, with what identifies each of them, at any depth, across versions. */
  public List<ExternalField> fields() {
    return parse().fields();
  }

  /** A new codec, for one thread, between unframed bytes and rows of its {@link #columns()}. */
  public RowCodec codec() {
    return codec(List.of());
  }

  /** The same for a stream that has made some of those columns NOT NULL, as a primary key does. */
  public RowCodec codec(List<Column> streamColumns) {
    ParsedSchema parsed = parse();
    if (!streamColumns.isEmpty()
        && !haveSameKinds(ExternalField.columns(parsed.fields()), streamColumns)) {
      throw INVALID.error("The %s schema does not give the stream's columns.", type);
    }
    return new CheckedCodec(parsed.codec(), streamColumns);
  }

  private static boolean haveSameKinds(List<Column> these, List<Column> those) {
    return these.size() == those.size()
        && IntStream.range(0, these.size())
            .allMatch(
                i ->
                    these.get(i).type().kind() == those.get(i).type().kind()
                        && haveSameKinds(
                            these.get(i).type().children(), those.get(i).type().children()));
  }

  /**
   * The same Protobuf schema with another message, chosen as a registry's framing does: the nth
   * message of the text, then the nth inside that, and so on. No index means the first.
   */
  public ExternalSchema withMessageAt(List<Integer> indexes) {
    return new ExternalSchema(
        type, text, references, parsing(() -> ProtobufSchema.nameAt(text, indexes)));
  }

  private ParsedSchema parse() {
    Map<String, String> texts = new LinkedHashMap<>();
    references.forEach(reference -> texts.putIfAbsent(reference.name(), reference.text()));
    return parsing(
        () ->
            switch (type) {
              case AVRO -> AvroSchema.parse(text, texts.values());
              case PROTOBUF -> new ProtobufSchema(text, texts, message);
              case JSON -> new JsonSchema(text, texts);
            });
  }

  private <T> T parsing(Supplier<T> parser) {
    String action = "use the " + type + " schema";
    Limit.SCHEMA_CHARACTERS.check(
        text.length()
            + references.stream().distinct().mapToLong(used -> used.text().length()).sum(),
        action);
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      throw INVALID.error(e, "Cannot %s: %s. Correct it.", action, e.getMessage());
    } catch (StackOverflowError e) {
      // The libraries that parse the text recurse before we can count its levels.
      throw INVALID.error("Cannot %s: %s.", action, Limit.SCHEMA_DEPTH.refusal());
    }
  }
}
