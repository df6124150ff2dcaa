package dev.lakestream.internal.parquet;

import dev.lakestream.internal.store.ObjectStore;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/** Compares a whole Parquet object with its checksums, and decodes no value. */
public final class ParquetChecksums {
  private static final long REQUEST_BYTES = 8 << 20;

  private ParquetChecksums() {}

  /** Fails as {@code CORRUPT} if its footer, its row count or any column chunk is wrong. */
  public static void check(ObjectStore objects, ParquetObject file) {
    try {
      FileTail tail = new FileTail(objects, file);
      for (BlockMetaData rowGroup : tail.footer().getBlocks()) {
        List<ColumnChunkMetaData> chunks = rowGroup.getColumns();
        int first = 0;
        long bytes = 0;
        for (int i = 0; i < chunks.size(); i++) {
          bytes += chunks.get(i).getTotalSize();
          if (bytes >= REQUEST_BYTES || i == chunks.size() - 1) {
            tail.fetch(chunks.subList(first, i + 1));
            first = i + 1;
            bytes = 0;
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      throw Damage.explain(objects, file, e);
    }
  }
}
