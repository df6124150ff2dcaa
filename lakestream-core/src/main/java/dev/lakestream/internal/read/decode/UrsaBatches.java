package dev.lakestream.internal.read.decode;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.Attachment;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.parquet.ParquetBlobReader;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.wal.BatchReader;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The records of a slice of a range that Ursa's compactor wrote. */
public final class UrsaBatches implements Batches<RecordBatch> {
  private final Storage storage;
  private final LogSlice slice;
  private final List<UrsaFile> files;
  private long nextOffset;

  private @Nullable UrsaFile file;
  private NavigableMap<Long, Long> rowsByOffset = new TreeMap<>();
  private @Nullable ParquetBlobReader entries;
  private long nextRow;
  private BatchReader batches = new BatchReader(new byte[0], 0, 0, 0);

  public UrsaBatches(Storage storage, LogSlice slice, IndexRecord record) {
    Attachment attachment = slice.stream().attachment();
    if (attachment == null) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot read %s: Ursa has compacted it. Open that cluster with 'mode' set to 'attached'.",
          slice.log());
    }
    this.storage = storage;
    this.slice = slice;
    this.files = UrsaFile.listedIn(record, attachment.compactedFolder());
    this.nextOffset = slice.from();
  }

  @Override
  public @Nullable RecordBatch next() {
    while (nextOffset < slice.until()) {
      RecordBatch batch = nextOfEntry();
      if (batch != null) {
        RecordBatch wanted = batch.slice(nextOffset, slice.until());
        nextOffset = batches.nextOffset();
        return wanted;
      }
      if (file == null || nextOffset > file.lastOffset()) {
        openFile();
      }
      openEntry();
    }
    return null;
  }

  private @Nullable RecordBatch nextOfEntry() {
    try {
      batches.skipTo(nextOffset);
      return batches.next();
    } catch (LakestreamException e) {
      throw damaged(requireNonNull(e.getMessage()));
    }
  }

  private void openFile() {
    close();
    UrsaFile next =
        files.stream()
            .filter(listed -> listed.lastOffset() >= nextOffset)
            .findFirst()
            .orElseThrow(
                () ->
                    CORRUPT.error(
                        "Its index record lists no file for that offset. Restore the metadata store from a backup."));
    file = next;
    ObjectStore objects = storage.objects();
    rowsByOffset = next.fetchRows(objects);
    Map.Entry<Long, Long> first = rowsByOffset.floorEntry(nextOffset);
    if (first == null) {
      throw damaged("it starts after offset " + nextOffset);
    }
    long size =
        objects
            .findSize(next.key())
            .orElseThrow(
                () -> NOT_FOUND.error("Object %s does not exist.", objects.uri(next.key())));
    nextRow = first.getValue();
    batches = new BatchReader(new byte[0], 0, 0, first.getKey());
    entries =
        new ParquetBlobReader(
            objects,
            storage.executor(),
            new ParquetObject(next.key(), size, rowsByOffset.size()),
            "payload",
            nextRow);
  }

  private void openEntry() {
    long baseOffset = batches.nextOffset();
    BytesVector payload = requireNonNull(entries).next();
    if (payload == null || !Long.valueOf(nextRow++).equals(rowsByOffset.get(baseOffset))) {
      throw damaged("no entry starts at offset " + baseOffset);
    }
    batches = new BatchReader(payload.data(), payload.start(0), payload.length(0), baseOffset);
  }

  private LakestreamException damaged(String cause) {
    return CORRUPT.error(
        "The Parquet file %s is damaged: %s. Restore the object from a backup.",
        storage.objects().uri(requireNonNull(file).key()), cause);
  }

  @Override
  public void close() {
    if (entries != null) {
      entries.close();
      entries = null;
    }
  }
}
