package dev.lakestream.internal.registry;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.codec.ExternalSchema;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * What we ask of a registry, from any thread. Whatever is not a sure answer is UNAVAILABLE, so that
 * no failure can pass for a fact about a schema.
 */
public interface SchemaRegistry {
  /** That of a warehouse which has none. */
  SchemaRegistry NONE = new None();

  /** One version of a subject. A permanent deletion frees its number for another id. */
  record Version(int number, int id) implements Serializable {}

  /** The newest version that is not deleted. Empty if there is none, or no such subject. */
  Optional<Version> latest(String subject);

  /**
   * The subject's versions, oldest first, with those that are only soft-deleted. Empty if there is
   * no such subject.
   *
   * @param known what an earlier call gave, oldest first, which saves a request for each
   */
  List<Version> versions(String subject, Collection<Version> known);

  /** With all that it refers to. INVALID if that is more, or of another type, than we take. */
  ExternalSchema schema(String subject, int id);

  /** Says which option is missing. */
  final class None implements SchemaRegistry {
    private None() {}

    @Override
    public Optional<Version> latest(String subject) {
      throw missing(subject);
    }

    @Override
    public List<Version> versions(String subject, Collection<Version> known) {
      throw missing(subject);
    }

    @Override
    public ExternalSchema schema(String subject, int id) {
      throw missing(subject);
    }

    private static LakestreamException missing(String subject) {
      return INVALID.error(
          "Cannot look up subject '%s': no schema registry is set. Set the catalog option '%s'.",
          subject, RegistryOptions.URL);
    }
  }
}
