package dev.lakestream.internal.write;

import dev.lakestream.internal.log.WalSection;
import java.util.UUID;

/**
 * Names a staging record, and the folder of the objects that it protects.
 *
 * @param lineage a writer, and those that are restored from its state
 * @param sequence counts the lineage's transactions; a restore repeats numbers
 * @param attempt tells apart transactions with the same number
 */
record StagingId(UUID lineage, long sequence, String attempt) {
  static StagingId parse(String text) {
    String[] parts = text.split("_", 3);
    return new StagingId(UUID.fromString(parts[0]), Long.parseLong(parts[1]), parts[2]);
  }

  static String objectLocation(String stagingId, int object) {
    return "staged/" + stagingId + "/" + object;
  }

  static String manifestKey(String stagingId) {
    return WalSection.objectKey("staged/" + stagingId + "/manifest");
  }

  @Override
  public String toString() {
    return lineage + "_" + sequence + "_" + attempt;
  }
}
