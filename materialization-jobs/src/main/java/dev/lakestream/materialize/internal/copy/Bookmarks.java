package dev.lakestream.materialize.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.copy.StartPosition;
import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.store.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Makes a copy's first bookmark, and adapts a stored one to the stream as it is now. */
final class Bookmarks {
  private final Storage storage;
  private final StreamDescriptor stream;
  private final CopyPolicy policy;
  private final Evolution evolution;

  Bookmarks(Storage storage, StreamDescriptor stream, CopyPolicy policy, Evolution evolution) {
    this.storage = storage;
    this.stream = stream;
    this.policy = policy;
    this.evolution = evolution;
  }

  Bookmark first() {
    int newest = stream.schema().version();
    int base = policy.get(CopyOptions.SCHEMA_VERSION).orElse(newest);
    if (base > newest) {
      throw INVALID.error(
          "The stream has no schema version %d. Set option '%s' to at most %d.",
          base, policy.key(CopyOptions.SCHEMA_VERSION), newest);
    }
    CopyShape shape =
        askedShape().withColumns(CopyShape.sourceOf(policy, stream.schema(base).columns()));
    return evolved(storage.newId(), startOffsets(), 0, shape);
  }

  Bookmark adapt(Bookmark stored, TableTemplate.Name table) {
    stored.checkOwner(stream.ref(), policy, table);
    if (stored.schemaVersion() > stream.schemas().size()
        || !stored.schemaDigest().equals(digest(stored.schemaVersion()))) {
      throw UNAVAILABLE.error(
          "The stream does not have the schema version %d that table %s was built from. If this lasts, versions have left the schema registry, or the job lacks it: restore them, or drop the table.",
          stored.schemaVersion(), table);
    }
    CopyShape shape = stored.shape();
    if (!stored.shaping().equals(shaping())
        && !askedShape().withColumns(shape.columns()).equals(shape)) {
      throw INVALID.error(
          "Table %s was built with %s, and these options are fixed. Set them back, drop the table, or set option '%s' to another.",
          table, stored.shaping(), policy.key(CopyOptions.TABLE));
    }
    if (policy.isKeyed() && stream.partitionCount() > stored.offsets().size()) {
      throw INVALID.error(
          "The stream has gained partitions, so keys have moved away from their earlier records, and the latest is not known. Drop table %s, and set option '%s' to a time after that change.",
          table, policy.key(CopyOptions.START));
    }
    return evolved(stored.run(), stored.offsets(), stored.leftOut(), shape);
  }

  private Bookmark evolved(String run, List<Long> offsets, long leftOut, CopyShape shape) {
    int version = stream.schema().version();
    CopyShape next = evolution.follow(shape, CopyShape.sourceOf(policy, stream.schema().columns()));
    return new Bookmark(
        stream.ref(),
        policy.name(),
        run,
        offsets,
        leftOut,
        version,
        digest(version),
        shaping(),
        next);
  }

  private CopyShape askedShape() {
    return CopyShape.of(policy, stream.schema().columns(), stream.keyColumns());
  }

  private Map<String, String> shaping() {
    Map<String, String> typed = new TreeMap<>();
    CopyOptions.SHAPING.forEach(
        option ->
            typed.put(
                option.key(), policy.options().getOrDefault(option.key(), option.defaultText())));
    return typed;
  }

  /** An attached topic's field ids are stored nowhere, and shift if its subject loses versions. */
  private String digest(int version) {
    CRC32 digest = new CRC32();
    SchemaHistory.flatten(stream.schema(version).columns())
        .forEach(
            field ->
                digest.update(
                    (field.id() + " " + field.name() + " " + field.type().kind() + "\n")
                        .getBytes(UTF_8)));
    return Long.toHexString(digest.getValue());
  }

  private List<Long> startOffsets() {
    StartPosition start = policy.get(CopyOptions.START);
    if (start instanceof StartPosition.Offsets given) {
      given
          .byPartition()
          .forEach(
              (partition, offset) -> Offsets.checkExists(storage, stream.log(partition), offset));
      return overlay(Offsets.earliest(storage, stream), given.byPartition());
    }
    // Before the search, so that what is appended meanwhile is not passed over.
    List<Long> ends = Offsets.latest(storage, stream);
    if (start instanceof StartPosition.Time time) {
      Map<Integer, Long> millis = new HashMap<>();
      stream.logs().forEach(log -> millis.put(log.partition(), time.millis()));
      return overlay(ends, Offsets.findByTimestamp(storage, stream, millis));
    }
    return ends;
  }

  private static List<Long> overlay(List<Long> offsets, Map<Integer, Long> chosen) {
    return IntStream.range(0, offsets.size())
        .mapToObj(partition -> chosen.getOrDefault(partition, offsets.get(partition)))
        .toList();
  }
}
