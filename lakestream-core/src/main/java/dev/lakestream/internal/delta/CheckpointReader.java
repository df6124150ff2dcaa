package dev.lakestream.internal.delta;

import dev.lakestream.internal.parquet.ParquetSizes;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.internal.parquet.ParquetFileReader.RowRecordCollector;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads some columns of one checkpoint file into Kernel's batches. */
final class CheckpointReader implements CloseableIterator<FileReadResult> {
  private static final int BATCH_ROWS = 1024;

  private final String path;
  private final ParquetFileReader file;
  private final MessageColumnIO columns;
  private final RowRecordCollector batch;
  private @Nullable RecordReader<Object> rowGroup;
  private long rowsLeftInGroup;
  private long rowsRead;

  CheckpointReader(InputFile checkpoint, StructType wanted) {
    path = checkpoint.path();
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new CheckpointCodecs())
            .usePageChecksumVerification(true)
            .withUseHadoopVectoredIo(false)
            .build();
    try (var whole = checkpoint.newStream()) {
      ParquetSizes.check(whole.readAllBytes());
      file = new ParquetFileReader(new Input(checkpoint), options);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    MessageType stored = file.getFileMetaData().getSchema();
    MessageType requested = new MessageType(stored.getName(), prune(stored, wanted));
    file.setRequestedSchema(requested);
    columns = new ColumnIOFactory().getColumnIO(requested, stored);
    batch = new RowRecordCollector(BATCH_ROWS, wanted, stored);
  }

  /** The wanted fields that the file has, in the wanted order, as Kernel's converters expect. */
  private static List<Type> prune(GroupType stored, StructType wanted) {
    List<Type> kept = new ArrayList<>();
    for (StructField field : wanted.fields()) {
      if (stored.containsField(field.getName())) {
        Type type = stored.getType(field.getName());
        kept.add(
            field.getDataType() instanceof StructType struct
                ? type.asGroupType().withNewFields(prune(type.asGroupType(), struct))
                : type);
      }
    }
    return kept;
  }

  @Override
  public boolean hasNext() {
    return rowsRead < file.getRecordCount();
  }

  @Override
  public FileReadResult next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    int size = 0;
    for (; size < BATCH_ROWS && hasNext(); size++) {
      rowGroupWithRows().read();
      rowsLeftInGroup--;
      batch.finalizeCurrentRow(rowsRead++);
    }
    return new FileReadResult(batch.getDataAsColumnarBatch(size), path);
  }

  private RecordReader<Object> rowGroupWithRows() {
    if (rowGroup == null || rowsLeftInGroup == 0) {
      try {
        PageReadStore pages = file.readNextRowGroup();
        rowsLeftInGroup = pages.getRowCount();
        rowGroup = columns.getRecordReader(pages, batch);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return rowGroup;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private record Input(InputFile file) implements org.apache.parquet.io.InputFile {
    @Override
    public long getLength() throws IOException {
      return file.length();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      var stream = file.newStream();
      return new DelegatingSeekableInputStream(stream) {
        @Override
        public long getPos() throws IOException {
          return stream.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          stream.seek(position);
        }
      };
    }

    @Override
    public String toString() {
      return file.path();
    }
  }
}
