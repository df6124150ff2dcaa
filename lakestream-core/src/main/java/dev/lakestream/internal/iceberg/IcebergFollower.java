package dev.lakestream.internal.iceberg;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.journal.JournalFollower;
import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Adds the journal's files to the stream's Iceberg tables. Each snapshot carries the journal
 * position that it reaches, and is valid only on top of the position that it started from.
 */
public final class IcebergFollower implements JournalFollower {
  static final String POSITION = "lakestream.position";

  private final Storage storage;
  private final IcebergTables tables;

  public IcebergFollower(Storage storage, IcebergTables tables) {
    this.storage = storage;
    this.tables = tables;
  }

  @Override
  public void follow(StreamDescriptor stream, Journal journal, JournalEntry last) {
    if (IcebergTables.isEnabled(stream)) {
      for (TableRole role : TableRole.values()) {
        storage.retrying(() -> advance(stream, role, journal, last));
      }
    }
  }

  /** Returns the table's position. */
  private long advance(
      StreamDescriptor stream, TableRole role, Journal journal, JournalEntry last) {
    Table table = tables.loadOrCreate(stream, role);
    long from = position(table, SnapshotUtil.currentAncestors(table));
    if (from >= role.lastChange(last)) {
      return from;
    }
    List<ParquetObject> files =
        journal.fetchBackFrom(last, entry -> role.lastChange(entry) > from).stream()
            .flatMap(entry -> entry.added().stream())
            .map(role::file)
            .filter(Objects::nonNull)
            .toList();
    List<DataFile> described = storage.inParallel(files, file -> describe(table, file));
    // Whether or not a failed commit landed, the table's position will tell on the next attempt.
    return CatalogFailures.translating(
        "commit to",
        role.identifier(stream.id()),
        () -> {
          append(table, described, from, last.position());
          return last.position();
        });
  }

  private static void append(Table table, List<DataFile> files, long from, long to) {
    Transaction transaction = table.newTransaction();
    AppendFiles append = transaction.newAppend().set(POSITION, Long.toString(to));
    files.forEach(append::appendFile);
    // Iceberg retries a commit on top of whatever landed meanwhile, and asks this each time.
    append.validateWith(ancestors -> position(transaction.table(), ancestors) == from).commit();
    // The property outlives the snapshots, should somebody expire all of ours.
    transaction.updateProperties().set(POSITION, Long.toString(to)).commit();
    transaction.commitTransaction();
  }

  private static long position(Table table, Iterable<Snapshot> newestFirst) {
    for (Snapshot snapshot : newestFirst) {
      String position = snapshot.summary().get(POSITION);
      if (position != null) {
        return Long.parseLong(position);
      }
    }
    return Long.parseLong(table.properties().getOrDefault(POSITION, "0"));
  }

  private DataFile describe(Table table, ParquetObject file) {
    ParquetMetadata footer = ParquetFooters.read(storage.objects(), file);
    return DataFiles.builder(table.spec())
        .withPath(storage.objects().uri(file.key()))
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(file.size())
        .withMetrics(
            ParquetUtil.footerMetrics(footer, Stream.empty(), MetricsConfig.forTable(table)))
        .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
        .build();
  }
}
