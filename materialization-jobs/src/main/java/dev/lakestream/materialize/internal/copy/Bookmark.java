package dev.lakestream.materialize.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.store.Manifests;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * All that a copy remembers. Its target stores it with each commit, as gzipped JSON in Base64.
 *
 * @param run is new whenever the table is built anew
 * @param offsets the next of each partition
 * @param leftOut records that were rejected, and trimmed offsets that were skipped
 * @param schemaVersion the version of the stream's columns that the shape has followed
 * @param schemaDigest of that version
 * @param shaping the options that gave the shape, as they were typed
 */
record Bookmark(
    StreamRef stream,
    String copy,
    String run,
    List<Long> offsets,
    long leftOut,
    int schemaVersion,
    String schemaDigest,
    Map<String, String> shaping,
    CopyShape shape) {

  static Bookmark parse(String text, TableTemplate.Name table) {
    String source = "the bookmark of table " + table;
    try {
      return Manifests.parse(Base64.getDecoder().decode(text), Bookmark.class, source);
    } catch (IllegalArgumentException e) {
      throw CORRUPT.error(
          e, "Cannot read %s: it is damaged. Drop the table, to have it built again.", source);
    }
  }

  String toText() {
    return Base64.getEncoder().encodeToString(Manifests.toBytes(this));
  }

  /** A partition that was added later starts at 0. */
  long offset(int partition) {
    return partition < offsets.size() ? offsets.get(partition) : 0;
  }

  Bookmark movedTo(List<Long> newOffsets, long moreLeftOut) {
    return new Bookmark(
        stream,
        copy,
        run,
        newOffsets,
        leftOut + moreLeftOut,
        schemaVersion,
        schemaDigest,
        shaping,
        shape);
  }

  void checkOwner(StreamRef expected, CopyPolicy policy, TableTemplate.Name table) {
    if (!stream.equals(expected) || !copy.equals(policy.name())) {
      throw LakestreamException.Kind.ALREADY_EXISTS.error(
          "Table %s belongs to copy %s of %s %s. Drop the table, or give this copy's tables other names.",
          table,
          copy,
          stream.id().equals(expected.id()) && !stream.equals(expected)
              ? "an earlier stream"
              : "stream",
          stream.id());
    }
  }
}
