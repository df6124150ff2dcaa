package dev.lakestream.materialize.internal.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.materialize.internal.files.CopyFolder;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;

/** Iceberg's files of deleted positions, each about one data file. */
record PositionDeletes(Storage storage, String folder) {
  private static final int ROWS_AT_ONCE = 4096;
  private static final Column PATH =
      new Column(
          MetadataColumns.DELETE_FILE_PATH.fieldId(), "file_path", ColumnType.STRING, false, null);
  private static final Column POSITION =
      new Column(MetadataColumns.DELETE_FILE_POS.fieldId(), "pos", ColumnType.BIGINT, false, null);

  DeleteFile write(ParquetObject data, BitSet rows, PartitionSpec spec, StructLike partition) {
    String uri = storage.objects().uri(data.key());
    byte[] path = uri.getBytes(UTF_8);
    ParquetObject written;
    try (ParquetVectorWriter writer =
        new ParquetVectorWriter(
            storage.objects(), CopyFolder.newFileKey(storage, folder), List.of(PATH, POSITION))) {
      for (PrimitiveIterator.OfInt rest = rows.stream().iterator(); rest.hasNext(); ) {
        BytesVector paths = BytesVector.over(path, ROWS_AT_ONCE);
        LongVector positions = new LongVector(ROWS_AT_ONCE);
        while (rest.hasNext() && positions.size() < ROWS_AT_ONCE) {
          paths.appendSlice(0, path.length);
          positions.append(rest.nextInt());
        }
        writer.write(StructVector.wrap(List.of(paths, positions), positions.size()));
      }
      written = writer.finish(Map.of());
    }
    // Older readers know the data file only by equal, untruncated bounds.
    Map<Integer, ByteBuffer> bounds = Map.of(PATH.id(), ByteBuffer.wrap(path));
    FileMetadata.Builder file =
        FileMetadata.deleteFileBuilder(spec)
            .ofPositionDeletes()
            .withPath(storage.objects().uri(written.key()))
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(written.size())
            .withReferencedDataFile(uri)
            .withMetrics(new Metrics(written.rowCount(), null, null, null, null, bounds, bounds));
    return (spec.isPartitioned() ? file.withPartition(partition) : file).build();
  }

  BitSet read(DeleteFile file) {
    ParquetObject object =
        new ParquetObject(
            IcebergFiles.keyOf(storage, file.location()).orElseThrow(),
            file.fileSizeInBytes(),
            file.recordCount());
    BitSet rows = new BitSet();
    try (ParquetVectorReader reader =
        ParquetVectorReader.ofAllRows(
            storage.objects(), Runnable::run, object, List.of(POSITION))) {
      for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
        for (int row = 0; row < batch.size(); row++) {
          rows.set(Math.toIntExact(((LongVector) batch.field(0)).get(row)));
        }
      }
    }
    return rows;
  }
}
