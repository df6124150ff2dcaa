package dev.lakestream.simulation.model;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableContents;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.simulation.stores.Link;
import dev.lakestream.simulation.tables.TableStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds all that is stored to the ledger. It runs between any two steps of the actors. */
public final class Audit {
  /** The most by which two clocks differ. */
  public static final long SKEW_MILLIS = 240_000;

  private final Judge judge;
  private final Storage truth;
  private final Ledger ledger;
  private final TableStore tables;
  private final Map<String, ParquetObject> files = new HashMap<>();
  private final Map<String, List<Seen>> rowsByFile = new HashMap<>();
  private final Set<Object> replayed = new HashSet<>();

  public Audit(Judge judge, Storage truth, Ledger ledger, TableStore tables) {
    this.judge = judge;
    this.truth = truth;
    this.ledger = ledger;
    this.tables = tables;
  }

  public void run() {
    try {
      for (StreamModel stream : ledger.live()) {
        JournalEntry last = new Journal(truth, stream.descriptor.ref()).fetchLast();
        stream.logs.forEach(log -> checkLog(stream, log, last));
        for (TableFormat format : tables.open(truth, Link.DIRECT).enabled(stream.descriptor)) {
          for (TableRole role : TableRole.values()) {
            tables
                .retainedFiles(stream.descriptor, format.kind(), role)
                .forEach(this::checkPresent);
            format
                .inspect(stream.descriptor, role)
                .ifPresent(table -> checkTable(stream, role, table));
          }
        }
      }
    } catch (LakestreamException e) {
      throw judge.fail(Invariant.NOTHING_NEEDED_DELETED, e);
    }
  }

  private void checkLog(StreamModel stream, LogModel log, JournalEntry last) {
    long start = TrimMarks.fetchEnforced(truth, log.log);
    long announced = TrimMarks.fetch(truth, log.log);
    long logId = log.log.logId();
    judge.require(
        announced <= Math.max(log.trimmedByHand, last.compactedOffset(logId)),
        Invariant.TABLES_EQUAL_STREAM,
        log.log,
        "was trimmed of records that the tables cannot have yet");
    if (stream.descriptor.option(StreamOptions.RETENTION_BYTES).isEmpty()) {
      checkExpired(stream, log, log.trimmedByHand, announced, StreamOptions.RETENTION);
    }
    if (!stream.everHadNoTable) {
      checkExpired(stream, log, 0, last.tableStart(logId), StreamOptions.TABLE_RETENTION);
    }
    LogIndex index = new LogIndex(truth, log.log);
    judge.require(
        index.fetchEndOffset() == log.end, Invariant.READERS_AGREE, log.log, "has lost its end");
    index.records(start, log.end).forEach(record -> checkRecord(stream, log, start, record));
  }

  private void checkExpired(
      StreamModel stream, LogModel log, long from, long until, Option<Optional<Duration>> option) {
    long keptFrom =
        stream
            .descriptor
            .option(option)
            .map(age -> truth.now() + SKEW_MILLIS - age.toMillis())
            .orElse(0L);
    for (long offset : log.records.subMap(from, Math.max(from, until)).keySet()) {
      judge.require(
          log.appendedMillis.get(offset) <= keptFrom,
          Invariant.NOTHING_NEEDED_DELETED,
          log.records.get(offset),
          "went before its",
          option.key());
    }
  }

  /** Objects never change, so each is replayed once and then only looked for. */
  private void checkRecord(StreamModel stream, LogModel log, long start, IndexRecord record) {
    long from = Math.max(start, record.baseOffset());
    List<Seen> expected = log.expected(LogModel.View.RECORDS, from, record.endOffset());
    if (record.compacted() != null) {
      record.compacted().range().files().forEach(file -> checkPresent(file.key()));
    } else if (!expected.isEmpty()) {
      checkPresent(WalSection.objectKey(record.location()));
    }
    // Whether a second copy is passed over depends on what lies before it, which does change.
    if (record.compacted() == null
        ? expected.isEmpty()
        : replayed.add(record.compacted().range())) {
      List<Seen> seen = ledger.read(stream, log, from, record.endOffset());
      judge.require(
          seen.equals(expected),
          Invariant.READERS_AGREE,
          log.log,
          "held",
          expected,
          "and now",
          seen);
    }
  }

  private void checkPresent(String key) {
    judge.require(
        truth.objects().findSize(key).isPresent(),
        Invariant.NOTHING_NEEDED_DELETED,
        key,
        "is gone");
  }

  private void checkTable(StreamModel stream, TableRole role, TableContents table) {
    table.fileSizes().keySet().forEach(this::checkPresent);
    judge.require(
        table.repeatedFiles().isEmpty(),
        Invariant.TABLES_EQUAL_STREAM,
        "a table repeats",
        table.repeatedFiles());
    JournalEntry entry = stream.journal.get(table.position());
    List<Seen> expected = new ArrayList<>();
    for (LogModel log : entry == null ? List.<LogModel>of() : stream.logs) {
      long logId = log.log.logId();
      expected.addAll(
          log.expected(
              role == TableRole.DATA ? LogModel.View.ROWS : LogModel.View.DEAD_LETTERS,
              entry.tableStart(logId),
              entry.compactedOffset(logId)));
    }
    List<Seen> rows = new ArrayList<>();
    table
        .fileSizes()
        .keySet()
        .forEach(
            key -> rows.addAll(rowsByFile.computeIfAbsent(key, unread -> read(stream, role, key))));
    Stream.of(expected, rows).forEach(list -> list.sort(Comparator.comparingLong(Seen::id)));
    judge.require(
        rows.equals(expected),
        Invariant.TABLES_EQUAL_STREAM,
        "at position",
        table.position(),
        "the stream has",
        expected,
        "and a table",
        rows);
  }

  private List<Seen> read(StreamModel stream, TableRole role, String key) {
    if (!files.containsKey(key)) {
      stream.journal.values().stream()
          .flatMap(entry -> entry.change().added().stream())
          .flatMap(range -> range.files().stream())
          .forEach(file -> files.put(file.key(), file));
    }
    judge.require(
        files.containsKey(key), Invariant.TABLES_EQUAL_STREAM, key, "is in no journal entry");
    List<Column> columns =
        Seen.columns(stream.descriptor).subList(0, role == TableRole.DATA ? 3 : 2);
    List<Seen> rows = new ArrayList<>();
    try (ParquetVectorReader reader =
        new ParquetVectorReader(
            truth.objects(),
            Runnable::run,
            files.get(key),
            columns,
            0,
            Long.MAX_VALUE,
            Filter.ALL)) {
      for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
        rows.addAll(Seen.of(batch));
      }
    }
    return rows;
  }
}
