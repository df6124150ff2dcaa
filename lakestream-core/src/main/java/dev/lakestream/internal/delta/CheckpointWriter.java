package dev.lakestream.internal.delta;

import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REPEATED;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.factory.DefaultV1ValuesWriterFactory;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.GroupWriter;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** Encodes a table's actions as a checkpoint file of one row group. */
final class CheckpointWriter {
  private static final MessageType SCHEMA =
      new MessageType("checkpoint", fields(SingleAction.CHECKPOINT_SCHEMA));
  private static final int STATISTICS_LENGTH = 64;

  private CheckpointWriter() {}

  static byte[] write(Iterator<FilteredColumnarBatch> actions) throws IOException {
    ParquetProperties properties =
        ParquetProperties.builder()
            // The default factory is static, and takes the settings of the JVM's latest writer.
            .withValuesWriterFactory(new DefaultV1ValuesWriterFactory())
            .withStatisticsTruncateLength(STATISTICS_LENGTH)
            .withSizeStatisticsEnabled(false)
            .build();
    ColumnChunkPageWriteStore pages =
        new ColumnChunkPageWriteStore(
            new CheckpointCodecs().getCompressor(CompressionCodecName.ZSTD),
            SCHEMA,
            properties.getAllocator(),
            STATISTICS_LENGTH,
            /* pageWriteChecksumEnabled= */ true);
    ColumnWriteStore columns = properties.newColumnWriteStore(SCHEMA, pages);
    RecordConsumer records = new ColumnIOFactory().getColumnIO(SCHEMA).getRecordWriter(columns);
    long rows = 0;
    while (actions.hasNext()) {
      rows += writeSelected(actions.next(), new GroupWriter(records, SCHEMA));
    }
    records.flush();
    columns.flush();

    Output output = new Output(new ByteArrayOutputStream());
    ParquetFileWriter file =
        new ParquetFileWriter(
            output, SCHEMA, ParquetFileWriter.Mode.CREATE, 0, 0, null, properties);
    file.start();
    file.startBlock(rows);
    pages.flushToFileWriter(file);
    file.endBlock();
    file.end(Map.of());
    return output.bytes().toByteArray();
  }

  private static int writeSelected(FilteredColumnarBatch batch, GroupWriter writer) {
    ColumnVector selected = batch.getSelectionVector().orElseThrow();
    int written = 0;
    for (int row = 0; row < selected.getSize(); row++) {
      if (selected.getBoolean(row)) {
        Group action = new SimpleGroup(SCHEMA);
        for (int field = 0; field < SCHEMA.getFieldCount(); field++) {
          copy(batch.getData().getColumnVector(field), row, action, field);
        }
        writer.write(action);
        written++;
      }
    }
    return written;
  }

  private static void copy(ColumnVector source, int row, Group target, int field) {
    if (source.isNullAt(row)) {
      return;
    }
    DataType type = source.getDataType();
    if (type instanceof StructType struct) {
      Group group = target.addGroup(field);
      for (int child = 0; child < struct.length(); child++) {
        copy(source.getChild(child), row, group, child);
      }
    } else if (type instanceof ArrayType) {
      ArrayValue array = source.getArray(row);
      copyEntries(target.addGroup(field), array.getSize(), array.getElements());
    } else if (type instanceof MapType) {
      MapValue map = source.getMap(row);
      copyEntries(target.addGroup(field), map.getSize(), map.getKeys(), map.getValues());
    } else {
      switch (primitive(type)) {
        case BOOLEAN -> target.add(field, source.getBoolean(row));
        case INT32 -> target.add(field, source.getInt(row));
        case INT64 -> target.add(field, source.getLong(row));
        default -> target.add(field, source.getString(row));
      }
    }
  }

  private static void copyEntries(Group collection, int size, ColumnVector... parts) {
    for (int index = 0; index < size; index++) {
      Group entry = collection.addGroup(0);
      for (int part = 0; part < parts.length; part++) {
        copy(parts[part], index, entry, part);
      }
    }
  }

  private static Type[] fields(StructType struct) {
    return struct.fields().stream()
        .map(field -> field(field.getName(), field.getDataType(), OPTIONAL))
        .toArray(Type[]::new);
  }

  private static Type field(String name, DataType type, Type.Repetition repetition) {
    if (type instanceof StructType struct) {
      return new GroupType(repetition, name, fields(struct));
    } else if (type instanceof ArrayType array) {
      Type element = field("element", array.getElementType(), OPTIONAL);
      return Types.buildGroup(repetition)
          .as(LogicalTypeAnnotation.listType())
          .addField(new GroupType(REPEATED, "list", element))
          .named(name);
    } else if (type instanceof MapType map) {
      Type key = field("key", map.getKeyType(), REQUIRED);
      Type value = field("value", map.getValueType(), OPTIONAL);
      return Types.buildGroup(repetition)
          .as(LogicalTypeAnnotation.mapType())
          .addField(new GroupType(REPEATED, "key_value", key, value))
          .named(name);
    }
    return Types.primitive(primitive(type), repetition)
        .as(type instanceof StringType ? LogicalTypeAnnotation.stringType() : null)
        .named(name);
  }

  private static PrimitiveTypeName primitive(DataType type) {
    if (type instanceof BooleanType) {
      return PrimitiveTypeName.BOOLEAN;
    } else if (type instanceof IntegerType) {
      return PrimitiveTypeName.INT32;
    } else if (type instanceof LongType) {
      return PrimitiveTypeName.INT64;
    } else if (type instanceof StringType) {
      return PrimitiveTypeName.BINARY;
    }
    throw new IllegalArgumentException("No action has a field of type " + type);
  }

  private record Output(ByteArrayOutputStream bytes) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSizeHint) {
      return new DelegatingPositionOutputStream(bytes) {
        @Override
        public long getPos() {
          return bytes.size();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
      return create(blockSizeHint);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
