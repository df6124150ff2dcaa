package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.codec.ExternalSchema;
import dev.lakestream.internal.codec.ExternalSchema.SchemaType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a schema that a stream's records are: all of it or, for Protobuf, one message.
 *
 * @param messageIndexes where that message is, as the framing says it; else empty
 */
public record RecordType(ExternalSchema schema, List<Integer> messageIndexes) {
  /**
   * Chooses the message that was asked for, or else the previous version's wherever it has moved,
   * or else the first.
   */
  public static RecordType of(
      ExternalSchema schema, @Nullable String asked, @Nullable String previous) {
    if (schema.type() != SchemaType.PROTOBUF) {
      if (asked != null) {
        throw INVALID.error("It is not Protobuf, so it has no message. Remove 'schema.message'.");
      }
      return new RecordType(schema, List.of());
    }
    RecordType first = at(schema, List.of(0));
    if (asked != null) {
      return find(schema, asked)
          .orElseThrow(
              () -> INVALID.error("It has no message %s, which 'schema.message' names.", asked));
    }
    return previous == null ? first : find(schema, previous).orElse(first);
  }

  /** The outermost message of that name, which may lack its package. */
  private static Optional<RecordType> find(ExternalSchema schema, String name) {
    Deque<List<Integer>> parents = new ArrayDeque<>(List.of(List.of()));
    while (!parents.isEmpty()) {
      List<Integer> parent = parents.remove();
      for (int index = 0; ; index++) {
        RecordType type;
        try {
          type = at(schema, Stream.concat(parent.stream(), Stream.of(index)).toList());
        } catch (LakestreamException pastTheLast) {
          break;
        }
        if (("." + requireNonNull(type.schema().message())).endsWith("." + name)) {
          return Optional.of(type);
        }
        parents.add(type.messageIndexes());
      }
    }
    return Optional.empty();
  }

  private static RecordType at(ExternalSchema schema, List<Integer> indexes) {
    return new RecordType(schema.withMessageAt(indexes), indexes);
  }
}
