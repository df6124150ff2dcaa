package dev.lakestream.internal.journal;

import dev.lakestream.internal.store.Storage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The keys of compacted files. Each says when its file was begun, which is what a sweep goes by.
 */
public final class DataFileKeys {
  private static final Pattern NAME =
      Pattern.compile(".*/[0-9]+-[0-9]+-([0-9]{1,18})-[-0-9a-f]{36}\\.parquet");

  private DataFileKeys() {}

  /** Delta's VACUUM spares folders that start with an underscore. */
  public static String folder(String tableFolder) {
    return tableFolder + "/_data";
  }

  public static String create(
      Storage storage, String tableFolder, int partition, long startOffset) {
    return folder(tableFolder)
        + "/"
        + partition
        + "-"
        + startOffset
        + "-"
        + storage.now()
        + "-"
        + storage.newId()
        + ".parquet";
  }

  /** The greatest long for a key that is not one of ours, so that no sweep reaches it. */
  public static long begunMillis(String key) {
    Matcher name = NAME.matcher(key);
    return name.matches() ? Long.parseLong(name.group(1)) : Long.MAX_VALUE;
  }
}
