package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableContents;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One look at one of a stream's tables. It is compared with the journal at its own position. */
final class TableCheck {
  private final Storage storage;
  private final StreamDescriptor stream;
  private final TableRole role;
  private final String name;
  private final List<Finding> ownFindings = new ArrayList<>();
  private final @Nullable TableContents contents;

  /** Reads the table. */
  TableCheck(Storage storage, StreamDescriptor stream, TableFormat format, TableRole role) {
    this.storage = storage;
    this.stream = stream;
    this.role = role;
    this.name =
        format.kind().name().toLowerCase(Locale.ROOT)
            + " table "
            + stream.id().namespace()
            + "."
            + role.tableName(stream.id());
    this.contents = read(format);
  }

  private @Nullable TableContents read(TableFormat format) {
    Reading<Optional<TableContents>> table;
    try {
      table = Reading.of(storage, () -> format.inspect(stream, role));
    } catch (LakestreamException e) {
      if (e.kind() != ALREADY_EXISTS) {
        throw e;
      }
      ownFindings.add(
          new Finding(
              Fault.UNREADABLE_TABLE,
              Place.of(stream.id()).at(name),
              String.valueOf(e.getMessage()),
              new Repair(
                  "Free the name in the catalog, and then rebuild the table.",
                  Repair.rebuildTable(stream.id()).call())));
      return null;
    }
    if (table.failed()) {
      ownFindings.add(finding(Fault.UNREADABLE_TABLE, table.problem()));
      return null;
    }
    TableContents found = table.value().orElse(null);
    if (found == null) {
      ownFindings.add(finding(Fault.MISSING_TABLE, "It does not exist."));
    } else if (found.foreignCommit() != null) {
      ownFindings.add(
          finding(
              Fault.FOREIGN_COMMIT,
              "It has a commit that is not the stream's, "
                  + found.foreignCommit()
                  + ", so its rows may differ from the stream's."));
    }
    return found;
  }

  List<Finding> checkAlone() {
    return ownFindings;
  }

  /** Whether its follower reads the entry before this one. A new table may be filled instead. */
  boolean needsBefore(JournalEntry entry) {
    return contents != null
        && role.lastChange(entry) > contents.position()
        && (contents.position() > 0 || entry.lastRemovalPosition() == 0);
  }

  /** {@code indexed} are the index's ranges, scanned after it had reached {@code indexPosition}. */
  List<Finding> checkAgainst(History history, long indexPosition, List<CompactedRange> indexed) {
    if (contents == null || contents.foreignCommit() != null) {
      return List.of();
    }
    long position = contents.position();
    if (position > history.last().position()) {
      return List.of(
          finding(
              Fault.TABLE_MISMATCH,
              "It is at journal entry "
                  + position
                  + ", and the journal ends at "
                  + history.last().position()
                  + "."));
    }
    if (position > 0
        && history.oldest().position() > position + 1
        && needsBefore(history.oldest())) {
      // The entries that would say what it held then are gone, so the job will fill it anew.
      return List.of();
    }
    Map<String, Long> expected =
        position == 0 ? Map.of() : filesAt(position, history, indexPosition, indexed);
    Set<String> inIndex =
        role.files(indexed).stream().map(ParquetObject::key).collect(Collectors.toSet());
    List<Finding> findings = new ArrayList<>();
    Set<String> keys = new TreeSet<>(expected.keySet());
    keys.addAll(contents.fileSizes().keySet());
    for (String key : keys) {
      Long size = contents.fileSizes().get(key);
      String problem = null;
      if (size == null) {
        problem = "lacks this file.";
      } else if (!expected.containsKey(key)) {
        problem = "has this file, which the stream did not have at journal entry " + position + ".";
      } else if (!size.equals(expected.get(key))) {
        problem = "says that this file has " + size + " bytes, not " + expected.get(key) + ".";
      } else if (contents.repeatedFiles().contains(key)) {
        problem = "has this file twice.";
      } else if (!inIndex.contains(key)
          && storage.retrying(() -> storage.objects().findSize(key)).orElse(-1) != size) {
        problem = "is behind, and still has this file, which is gone or damaged.";
      }
      if (problem != null) {
        findings.add(
            new Finding(
                Fault.TABLE_MISMATCH,
                Place.of(stream.id()).at(name + ", file " + key),
                "The table " + problem,
                Repair.rebuildTable(stream.id())));
      }
    }
    return findings;
  }

  /**
   * Plays the journal forward over the index, and then back to the position. A scan that raced with
   * some of those entries saw their ranges before or after them, and comes out the same.
   */
  private Map<String, Long> filesAt(
      long position, History history, long indexPosition, List<CompactedRange> indexed) {
    List<Journal.Step> steps =
        history.steps().stream().filter(step -> step.change().isOfTables()).toList();
    Set<CompactedRange> ranges = new HashSet<>(indexed);
    for (Journal.Step step : steps) {
      if (step.position() > indexPosition) {
        ranges.addAll(step.change().added());
        step.change().removed().forEach(ranges::remove);
      }
    }
    ranges.removeIf(range -> range.endOffset() <= history.last().tableStart(range.logId()));
    for (int i = steps.size() - 1; i >= 0 && steps.get(i).position() > position; i--) {
      steps.get(i).change().added().forEach(ranges::remove);
      ranges.addAll(steps.get(i).change().removed());
    }
    Map<String, Long> sizes = new HashMap<>();
    role.files(List.copyOf(ranges)).forEach(file -> sizes.put(file.key(), file.size()));
    return sizes;
  }

  private Finding finding(Fault fault, String problem) {
    return new Finding(
        fault, Place.of(stream.id()).at(name), problem, Repair.rebuildTable(stream.id()));
  }
}
