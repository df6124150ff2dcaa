package dev.lakestream.internal.compact;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.KnownStreams;
import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out one merge, column by column and with no decoding of values. */
public final class Merger {
  private Merger() {}

  /**
   * Writes the merged files, which nobody sees until the journal takes them.
   *
   * @param cancelled asked between files
   * @return empty if it was cancelled, or if a file has been replaced and deleted since the plan
   */
  public static Optional<Removal> run(
      Storage storage, StreamDescriptor stream, MergeTask task, BooleanSupplier cancelled) {
    List<CompactedRange> ranges = task.ranges();
    CompactedRange first = ranges.get(0);
    SchemaVersions versions =
        new SchemaVersions(
            storage, new KnownStreams(storage).withPartition(stream, first.partition()));
    ranges.forEach(range -> versions.reach(range.schemaVersion()));
    try (RangeFiles files =
        new RangeFiles(storage, versions.stream(), first.partition(), first.startOffset())) {
      for (CompactedRange range : ranges) {
        if (cancelled.getAsBoolean()) {
          return Optional.empty();
        }
        copy(storage, range.data(), files.columns(), files::writeRows);
        copy(storage, range.deadLetters(), StreamColumns.DEAD_LETTER, files::writeDeadLetters);
      }
      CompactedRange merged =
          files.finish(
              ranges.get(ranges.size() - 1).endOffset(),
              ranges.stream().mapToLong(CompactedRange::payloadBytes).sum(),
              appends(storage, stream, ranges));
      return Optional.of(new Removal(ranges, merged));
    } catch (LakestreamException e) {
      LogIndex index = new LogIndex(storage, first.log(stream.id()));
      if (e.kind() != LakestreamException.Kind.NOT_FOUND
          || ranges.stream().allMatch(index::confirm)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static List<Append> appends(
      Storage storage, StreamDescriptor stream, List<CompactedRange> ranges) {
    long settled = new SettledOffsets(storage, stream).fetch(ranges.get(0).partition());
    return storage.inParallel(ranges, range -> Append.fetchAll(storage.objects(), range)).stream()
        .flatMap(List::stream)
        .map(append -> append.baseOffset() < settled ? append.withoutLocation() : append)
        .toList();
  }

  private static void copy(
      Storage storage,
      @Nullable ParquetObject file,
      List<Column> columns,
      Consumer<StructVector> target) {
    if (file == null) {
      return;
    }
    try (ParquetVectorReader reader =
        new ParquetVectorReader(
            storage.objects(), storage.executor(), file, columns, 0, Long.MAX_VALUE, Filter.ALL)) {
      for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
        target.accept(rows);
      }
    }
  }
}
