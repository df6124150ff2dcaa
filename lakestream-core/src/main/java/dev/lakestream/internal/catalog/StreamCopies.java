package dev.lakestream.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.store.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The copies of a stream: its own options, over the defaults that it is given. */
public final class StreamCopies {
  private StreamCopies() {}

  /** Those that are not dropped. Their options may be wrong, which is for each to report. */
  public static List<CopyPolicy> of(Map<String, String> defaults, StreamDescriptor stream) {
    Map<String, String> options = new HashMap<>(defaults);
    options.putAll(stream.options());
    return CopyPolicy.groupsOf(options).stream()
        .filter(
            policy ->
                !policy
                    .options()
                    .getOrDefault(CopyOptions.ENABLED.key(), "")
                    .strip()
                    .equalsIgnoreCase("false"))
        .toList();
  }

  /** Those of an owned stream, whose defaults are its namespace's. */
  public static List<CopyPolicy> fetch(Storage storage, StreamDescriptor stream) {
    return of(defaultsOf(storage, stream), stream);
  }

  public static TableTemplate.Name tableOf(CopyPolicy policy, StreamDescriptor stream) {
    return policy.get(CopyOptions.TABLE).fill(stream.id(), stream.options(), policy.name());
  }

  /**
   * Checks the copies whose options a statement changes. A table that exists knows its columns by
   * id, so names are checked only as they are typed.
   */
  static void check(Storage storage, @Nullable StreamDescriptor before, StreamDescriptor after) {
    Map<String, String> old = before == null ? Map.of() : before.options();
    boolean grows = before != null && after.partitionCount() > before.partitionCount();
    if (!grows && CopyPolicy.groupsOf(old).equals(CopyPolicy.groupsOf(after.options()))) {
      return;
    }
    Map<String, String> defaults = defaultsOf(storage, after);
    List<CopyPolicy> earlier =
        before == null ? CopyPolicy.groupsOf(defaults) : of(defaults, before);
    for (CopyPolicy policy : of(defaults, after)) {
      if (!earlier.contains(policy)) {
        policy.checkWhole();
        tableOf(policy, after);
        if (earlier.stream().noneMatch(known -> isShapedAlike(known, policy))) {
          CopyShape.of(policy, after.schema().columns(), after.keyColumns());
        }
      }
      if (grows && policy.isKeyed()) {
        throw INVALID.error(
            "Cannot add partitions to stream %s: its copy %s keeps the latest row of each key, and keys would move away from their earlier records. Drop that copy first.",
            after.id(), policy.name());
      }
    }
  }

  /** Checks a namespace's properties. */
  static void checkDefaults(Map<String, String> properties) {
    for (CopyPolicy policy : CopyPolicy.checkAll(properties)) {
      policy.checkWhole();
      if (!policy.get(CopyOptions.TABLE).variesByStream()
          || !policy
              .get(CopyOptions.DEAD_LETTER_TABLE)
              .map(TableTemplate::variesByStream)
              .orElse(true)) {
        throw INVALID.error(
            "Copy %s would write all streams of the namespace to one table. Put {stream.name} in its options 'table' and 'dead-letter-table'.",
            policy.name());
      }
    }
  }

  private static boolean isShapedAlike(CopyPolicy one, CopyPolicy other) {
    return one.name().equals(other.name())
        && CopyOptions.SHAPING.stream()
            .allMatch(option -> one.get(option).equals(other.get(option)));
  }

  /** The properties of its namespace. */
  public static Map<String, String> defaultsOf(Storage storage, StreamDescriptor stream) {
    OwnedNamespaces namespaces = new OwnedNamespaces(storage);
    return storage.retrying(
        () -> storage.lookingAgain(() -> namespaces.properties(stream.id().namespace())));
  }
}
