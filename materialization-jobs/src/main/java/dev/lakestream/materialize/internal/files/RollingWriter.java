package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.vector.StructVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes rows to one file after another, and so never has more than one open. */
final class RollingWriter implements AutoCloseable {
  private final CopyFolder folder;
  private final long targetBytes;
  private final List<TableFile> finished = new ArrayList<>();
  private @Nullable ParquetVectorWriter open;
  private Object partition = List.of();

  RollingWriter(CopyFolder folder, long targetBytes) {
    this.folder = folder;
    this.targetBytes = targetBytes;
  }

  void write(Object ofPartition, StructVector rows) {
    if (rows.size() == 0) {
      return;
    }
    if (open != null && (!ofPartition.equals(partition) || open.sizeInBytes() >= targetBytes)) {
      endFile();
    }
    if (open == null) {
      open = folder.create();
      partition = ofPartition;
    }
    open.write(rows);
  }

  void endFile() {
    if (open != null) {
      finished.add(new TableFile(open.finish(Map.of()), partition, 0));
      close();
    }
  }

  int fileCount() {
    return finished.size();
  }

  /** All its files, in the order of their rows. */
  List<TableFile> finish() {
    endFile();
    return List.copyOf(finished);
  }

  @Override
  public void close() {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
