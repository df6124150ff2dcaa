package dev.lakestream.internal.delta;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The versions that a Delta table keeps, and the objects that they need. */
public final class DeltaVersions {
  private final DeltaLog log;
  private final FileActions files;

  public DeltaVersions(DeltaLog log, FileActions files) {
    this.log = log;
    this.files = files;
  }

  /** An older version holds only files that the newest holds, or that a later commit removed. */
  public Set<String> fetchNamedObjects() {
    return log.attempt(
        "read",
        () -> {
          Snapshot latest = log.findLatest().orElseThrow();
          Set<String> keys = new HashSet<>(log.listKeys());
          log.forEachFile(latest, file -> keys.add(files.key(file.getPath())));
          List<DeltaLog.Entry> commits =
              log.listEntries().stream().filter(DeltaLog.Entry::isCommit).skip(1).toList();
          for (DeltaLog.Entry commit : commits) {
            for (JsonNode action : log.read(commit.version())) {
              if (action.has("remove")) {
                keys.add(files.key(action.at("/remove/path").asText()));
              }
            }
          }
          return keys;
        });
  }

  /** Deletes the versions that were replaced before that time, or are not among the most recent. */
  public void expire(long newest, long beforeMillis, int mostKept) {
    log.attempt("expire the log of", () -> deleteVersions(newest, beforeMillis, mostKept));
  }

  /**
   * The log must start at a checkpoint, so up to an interval of expired versions stay. When even
   * the newest has expired it gets a checkpoint, or an idle table would keep removed files forever.
   *
   * @return the oldest version that is left
   */
  private long deleteVersions(long newest, long beforeMillis, int mostKept) throws IOException {
    List<DeltaLog.Entry> entries = log.listEntries();
    Set<Long> checkpoints = new HashSet<>();
    entries.stream()
        .filter(DeltaLog.Entry::isCheckpoint)
        .forEach(e -> checkpoints.add(e.version()));
    long start = 0;
    for (DeltaLog.Entry entry : entries) {
      long version = entry.version();
      if (entry.isCommit() && (version == newest || checkpoints.contains(version))) {
        if (version > newest
            || (newest - version + 1 < mostKept && committedMillis(entry) >= beforeMillis)) {
          break;
        }
        start = version;
      }
    }
    if (start > 0 && !checkpoints.contains(start)) {
      log.writeCheckpoint(start);
    }
    for (DeltaLog.Entry entry : entries) {
      if (entry.version() < start) {
        log.delete(entry);
      }
    }
    return start;
  }

  private long committedMillis(DeltaLog.Entry commit) throws IOException {
    return log.read(commit.version()).stream()
        .map(action -> action.at("/commitInfo/timestamp"))
        .filter(JsonNode::isNumber)
        .mapToLong(JsonNode::asLong)
        .findFirst()
        .orElse(commit.modifiedMillis());
  }
}
