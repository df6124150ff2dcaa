package dev.lakestream.internal.transaction;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.WalSection;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Names a staging record, and the folder of the objects that it protects.
 *
 * @param lineage a writer, and those that are restored from its state; or a leased write
 * @param sequence counts the lineage's transactions; a restore repeats numbers
 * @param attempt tells apart transactions with the same number, or a leased write's streams
 */
record StagingId(UUID lineage, long sequence, String attempt) {
  static StagingId parse(String text) {
    String[] parts = text.split("_", 3);
    return new StagingId(UUID.fromString(parts[0]), Long.parseLong(parts[1]), parts[2]);
  }

  /** The folder, under that of the WAL, of all the stream's transactions. */
  static String locationOf(StreamRef stream) {
    return "staged/" + stream.incarnation();
  }

  /** The folder of one writer's objects. {@code attempt} is null unless the write is leased. */
  static String folderOf(PreparedCommit commit, @Nullable String attempt) {
    return locationOf(commit.stream())
        + "/"
        + commit.stagingId()
        + (attempt == null ? "" : "/" + attempt);
  }

  /** Objects of one folder come from one writer, and must be indexed in their order. */
  static String folderOf(WalSection section) {
    return section.location().substring(0, section.location().lastIndexOf('/'));
  }

  static String manifestKey(PreparedCommit commit) {
    return WalSection.objectKey(
        locationOf(commit.stream()) + "/" + commit.stagingId() + "/manifest");
  }

  @Override
  public String toString() {
    return lineage + "_" + sequence + "_" + attempt;
  }
}
