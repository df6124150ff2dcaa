package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.catalog.Attachment;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.FirstCopyFilter;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalExtras;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.parquet.ParquetChecksums;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.UrsaFile;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagingAudit;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.wal.WalObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;

/** Checks the WAL sections and Parquet files that an index names. */
final class ObjectCheck {
  private final Storage storage;
  private final Verifier.Depth depth;
  private final WalCheck wal;
  private long count;

  ObjectCheck(Storage storage, Verifier.Depth depth) {
    this.storage = storage;
    this.depth = depth;
    this.wal = new WalCheck(storage, depth);
  }

  long count() {
    return count;
  }

  void walk(StreamDescriptor stream, LogRef log, StreamChecks checks) {
    List<Looks.Check> batch = new ArrayList<>();
    IndexSlot.forEach(
        storage,
        log,
        stream.isAttached() ? trimMark(log) : 0,
        slot -> {
          IndexRecord record = slot.record();
          if (record == null) {
            return;
          }
          CompactedExtras compacted = record.compacted();
          count += compacted == null ? 1 : compacted.range().files().size();
          Looks.Check check = () -> check(stream, log, record);
          if (compacted == null && !record.isWal()) {
            // Its scanner uses the executor.
            checks.run(check);
          } else {
            batch.add(check);
          }
          if (batch.size() == Looks.CHECKS_AT_ONCE) {
            checks.runInParallel(batch);
            batch.clear();
          }
        });
    checks.runInParallel(batch);
  }

  /** Checks staged sections, and says through {@code judge} what a flaw of one means. */
  void walkStaged(
      List<StagingAudit.Section> sections,
      StreamChecks checks,
      BiFunction<StagingAudit.Section, Flaw, List<Finding>> judge) {
    count += sections.size();
    checks.runInParallel(
        sections.stream()
            .<Looks.Check>map(
                staged ->
                    () ->
                        findFlaw(staged.section())
                            .map(flaw -> judge.apply(staged, flaw))
                            .orElse(List.of()))
            .toList());
  }

  private Optional<Flaw> findFlaw(WalSection section) {
    return wal.check(
        section.location(),
        section.objectDataSize(),
        new WalObject.EntryRange(section.position(), section.length(), section.recordCount()),
        section.crc32c());
  }

  private List<Finding> check(StreamDescriptor stream, LogRef log, IndexRecord record) {
    List<Flaw> flaws = findFlaws(stream, log, record);
    if (flaws.isEmpty() || !isNeeded(stream, log, record)) {
      return List.of();
    }
    return flaws.stream()
        .map(
            flaw ->
                toFinding(flaw, log, record.baseOffset(), record.endOffset(), stream.isAttached()))
        .toList();
  }

  List<Flaw> findFlaws(StreamDescriptor stream, LogRef log, IndexRecord record) {
    CompactedExtras compacted = record.compacted();
    WalExtras extras = record.wal();
    IndexValue value = record.value();
    if (compacted != null) {
      return findFlaws(compacted.range());
    }
    if (extras == null) {
      return record.isWal()
          ? wal.checkUrsa(record).stream().toList()
          : findUrsaFlaws(stream, log, record);
    }
    if (record.isLate()) {
      return List.of();
    }
    WalObject.EntryRange section =
        new WalObject.EntryRange(
            extras.position(), (int) value.payloadBytes(), value.recordCount());
    return wal.check(record.location(), value.fileSize(), section, extras.crc32c()).stream()
        .toList();
  }

  private Finding toFinding(Flaw flaw, LogRef log, long start, long end, boolean attached) {
    String uri = storage.objects().uri(flaw.key());
    Repair own =
        flaw.fault().isDamage()
            ? Repair.restoreOrDiscard(uri, log, start, end)
            : new Repair(
                "Run the materialization job, which copies its records. The cleaner may leave the object.",
                null);
    return new Finding(
        flaw.fault(),
        Place.of(log, start, end).at(uri),
        flaw.problem(),
        attached ? Repair.BY_CLUSTER : own);
  }

  /** An object may go once its record is replaced or deleted, and nobody reads a void record's. */
  private boolean isNeeded(StreamDescriptor stream, LogRef log, IndexRecord record) {
    boolean isIndexed =
        IndexSlot.find(storage, log, record.endOffset() - 1)
            .map(IndexSlot::record)
            .filter(now -> now.key().equals(record.key()) && now.value().equals(record.value()))
            .isPresent();
    if (!isIndexed || (stream.isAttached() && record.endOffset() <= trimMark(log))) {
      return false;
    }
    Reading<Boolean> isVoid =
        Reading.of(storage, () -> new FirstCopyFilter(new LogIndex(storage, log)).isVoid(record));
    return isVoid.failed() || !isVoid.value();
  }

  private long trimMark(LogRef log) {
    return Objects.requireNonNullElse(MarkCheck.readTrimMark(storage, log).found(), 0L);
  }

  List<Flaw> findFlaws(CompactedRange range) {
    return range.files().stream().flatMap(file -> findFlaw(range, file).stream()).toList();
  }

  private Optional<Flaw> findFlaw(CompactedRange range, ParquetObject file) {
    OptionalLong size = storage.retrying(() -> storage.objects().findSize(file.key()));
    if (size.isEmpty()) {
      return Optional.of(Flaw.missing(file.key()));
    }
    if (size.getAsLong() != file.size()) {
      return Optional.of(
          new Flaw(
              Fault.WRONG_SIZE,
              file.key(),
              "The file has " + size.getAsLong() + " bytes, not " + file.size() + "."));
    }
    return depth == Verifier.Depth.QUICK
        ? Optional.empty()
        : Flaw.of(file.key(), Reading.of(storage, () -> read(range, file)));
  }

  /** Returns its last offset. */
  private long read(CompactedRange range, ParquetObject file) {
    ParquetChecksums.check(storage.objects(), file);
    long last = range.startOffset() - 1;
    try (ParquetVectorReader reader =
        new ParquetVectorReader(
            storage.objects(),
            Runnable::run,
            file,
            List.of(StreamColumns.OFFSET),
            Long.MIN_VALUE,
            Long.MAX_VALUE,
            Filter.ALL)) {
      for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
        LongVector offsets = (LongVector) rows.field(0);
        for (int row = 0; row < offsets.size(); row++) {
          if (offsets.get(row) <= last || offsets.get(row) >= range.endOffset()) {
            throw CORRUPT.error(
                "The file has offset %d out of order, or outside its range.", offsets.get(row));
          }
          last = offsets.get(row);
        }
      }
    }
    return last;
  }

  private List<Flaw> findUrsaFlaws(StreamDescriptor stream, LogRef log, IndexRecord record) {
    Attachment attachment = stream.attachment();
    String folder = attachment == null ? stream.folder() : attachment.compactedFolder();
    Reading<List<UrsaFile>> files = Reading.of(storage, () -> UrsaFile.listedIn(record, folder));
    if (files.failed()) {
      return Flaw.of(folder, files).stream().toList();
    }
    List<Flaw> flaws = new ArrayList<>();
    long from = record.baseOffset();
    for (UrsaFile file : files.value()) {
      LogSlice slice =
          new LogSlice(
              stream, log.partition(), from, Math.min(file.lastOffset() + 1, record.endOffset()));
      from = slice.until();
      if (storage.retrying(() -> storage.objects().findSize(file.key())).isEmpty()) {
        flaws.add(Flaw.missing(file.key()));
      } else if (depth == Verifier.Depth.FULL) {
        Flaw.of(file.key(), Reading.of(storage, () -> scan(slice))).ifPresent(flaws::add);
      }
    }
    return flaws;
  }

  /** Ursa's files have no checksums of ours, so they are read as a reader would. */
  private LogSlice scan(LogSlice slice) {
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(storage, TrimPolicy.SKIP, ScanListener.NONE)) {
      scanner.add("", slice);
      while (!scanner.isFinished()) {
        scanner.take();
      }
    }
    return slice;
  }
}
