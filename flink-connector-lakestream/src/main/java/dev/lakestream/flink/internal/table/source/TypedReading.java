package dev.lakestream.flink.internal.table.source;

import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.table.ColumnMatcher;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Reads rows through each stream's own schema. Parquet decodes only the fields asked for. */
final class TypedReading implements Reading<RowBatch, RowData> {
  private static final long serialVersionUID = 1L;

  /**
   * What a query asks of every stream.
   *
   * @param declared the table's physical columns, which a stream must fit
   * @param primaryKey empty unless the table has one, which a stream must have too
   * @param paths of the produced fields
   * @param upsert whether to give a changelog
   */
  record Request(
      List<Column> declared,
      List<String> primaryKey,
      List<List<String>> paths,
      MetadataColumns metadata,
      boolean upsert,
      TypeInformation<RowData> producedType)
      implements Serializable {}

  private final Request request;
  private final List<Column> produced;

  /** The pruned columns, then the tombstone flag, the timestamp and other metadata's sources. */
  private final List<Column> scanned;

  private final int tombstonePosition;
  private final boolean tombstonesAreRows;
  private final transient @Nullable Deletes deletes;

  // The produced fields of the batch that is being emitted.
  private transient @Nullable StructVector viewed;
  private transient @Nullable StructVector view;

  /** A reading of no stream yet; {@link #forStream} gives those that scan. */
  TypedReading(Request request) {
    this(request, request.declared(), false, null);
  }

  private TypedReading(
      Request request, List<Column> stored, boolean tombstonesAreRows, @Nullable Deletes deletes) {
    this.request = request;
    this.tombstonesAreRows = tombstonesAreRows;
    this.deletes = deletes;
    List<Column> pruned =
        FieldPaths.shapedAs(FieldPaths.prune(request.declared(), request.paths()), stored);
    this.produced = request.paths().stream().map(path -> FieldPaths.find(pruned, path)).toList();
    this.tombstonePosition = pruned.size();
    Set<Column> all = new LinkedHashSet<>(pruned);
    all.add(StreamColumns.TOMBSTONE);
    all.add(StreamColumns.TIMESTAMP);
    request.metadata().wanted().forEach(wanted -> all.add(wanted.source));
    if (request.upsert()) {
      all.add(StreamColumns.KEY);
    }
    this.scanned = List.copyOf(all);
  }

  @Override
  public TypedReading forStream(StreamDescriptor stream) {
    ColumnMatcher.READING.match(request.declared(), stream);
    if (!request.primaryKey().isEmpty()) {
      ColumnMatcher.checkPrimaryKey(request.primaryKey(), stream);
    }
    // As with Flink's raw format, a raw stream's NULL is a tombstone in both directions.
    boolean rawNulls =
        stream.option(StreamOptions.FORMAT) == Format.RAW
            && stream.schema().columns().get(0).nullable();
    return new TypedReading(
        request,
        stream.schema().userTableColumns(),
        rawNulls,
        request.upsert() ? new Deletes(stream, request.paths()) : null);
  }

  @Override
  public StreamScanner<RowBatch> openScanner(
      Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
    return StreamScanner.ofRows(storage, scanned, trimPolicy, listener);
  }

  List<Column> scanned() {
    return scanned;
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  @Override
  public void emit(LogRef log, RowBatch batch, int row, SourceOutput<RowData> output) {
    StructVector vectors = batch.rows();
    LongVector tombstones = (LongVector) vectors.field(tombstonePosition);
    LongVector timestamps = (LongVector) vectors.field(tombstonePosition + 1);
    RowData physical;
    if (tombstones.get(row) == 0 || tombstonesAreRows) {
      physical = new VectorRow(produced, viewOf(vectors), row);
      physical.setRowKind(request.upsert() ? RowKind.UPDATE_AFTER : RowKind.INSERT);
    } else if (deletes != null) {
      BytesVector keys = (BytesVector) vectors.field(scanned.lastIndexOf(StreamColumns.KEY));
      physical = deletes.of(keys.copyOrNull(row), log, batch.offsets().get(row));
    } else {
      return;
    }
    output.collect(
        request
            .metadata()
            .append(
                physical,
                log,
                batch.logAppendTime(),
                source -> vectors.field(scanned.lastIndexOf(source)),
                row),
        timestamps.get(row) / 1000);
  }

  /** A nested field's vector serves as it is, because every field of a null row is null. */
  @SuppressWarnings("ReferenceEquality") // The same batch, not an equal one.
  private StructVector viewOf(StructVector vectors) {
    if (view == null || viewed != vectors) {
      List<ValueVector> fields = new ArrayList<>();
      for (List<String> path : request.paths()) {
        ValueVector vector = vectors;
        List<Column> level = scanned;
        for (String name : path) {
          int position = FieldPaths.position(level, name);
          vector = ((StructVector) vector).field(position);
          level = level.get(position).type().children();
        }
        fields.add(vector);
      }
      viewed = vectors;
      view = StructVector.wrap(fields, vectors.size());
    }
    return view;
  }

  @Override
  public TypeInformation<RowData> producedType() {
    return request.producedType();
  }
}
