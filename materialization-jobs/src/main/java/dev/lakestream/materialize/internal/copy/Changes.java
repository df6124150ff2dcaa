package dev.lakestream.materialize.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.codec.KeyCodec;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.copy.Envelope;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a stream's rows into a copy's: appends, or the upserts and deletes of keys. For one thread.
 */
final class Changes {
  private final StreamDescriptor stream;
  private final CopyShape shape;
  private final TableLayout layout;
  private final VectorRows.Rejects rejects;
  private final List<Column> wanted = new ArrayList<>();
  private final List<FieldPath> sources;
  private final int[] keyPlaces;
  private final boolean hasOwnKey;
  private final FieldPath recordKeys;
  private final FieldPath tombstones;
  private final @Nullable Events events;
  private @Nullable KeyCodec keyCodec;

  private enum Action {
    WRITE,
    DELETE,
    NONE
  }

  /** Where a change event's parts are among the wanted columns. */
  private record Events(FieldPath op, FieldPath after, List<FieldPath> keysBefore) {}

  Changes(StreamDescriptor stream, CopyPolicy policy, CopyShape shape, VectorRows.Rejects rejects) {
    this.stream = stream;
    this.shape = shape;
    this.layout = TableLayout.of(shape);
    this.rejects = rejects;
    this.hasOwnKey = !shape.key().contains(StreamColumns.KEY.id());
    wanted.addAll(CopyShape.streamColumns(CopyOptions.Mode.APPEND));
    List<Column> own = shape.columns().stream().map(column -> column.withNullable(true)).toList();
    if (shape.mode() == CopyOptions.Mode.CDC) {
      events = wantEvents(Envelope.of(policy, stream.schema().columns()), own);
    } else {
      events = null;
      wanted.addAll(own);
    }
    sources = layout.columns().stream().map(this::path).toList();
    keyPlaces = layout.keyColumns().stream().mapToInt(layout.columns()::indexOf).toArray();
    recordKeys = path(StreamColumns.KEY);
    tombstones = path(StreamColumns.TOMBSTONE);
  }

  private Events wantEvents(Envelope envelope, List<Column> own) {
    List<Column> keys =
        hasOwnKey ? shape.key().stream().map(id -> keyBefore(envelope, id)).toList() : List.of();
    List<Column> parts = new ArrayList<>();
    parts.add(envelope.op().withNullable(true));
    parts.add(envelope.after().withNullable(true).withType(ColumnType.row(own)));
    if (!keys.isEmpty()) {
      parts.add(envelope.before().withNullable(true).withType(ColumnType.row(keys)));
    }
    Column payload = envelope.payload();
    wanted.addAll(
        payload == null
            ? parts
            : List.of(payload.withNullable(true).withType(ColumnType.row(parts))));
    return new Events(
        path(envelope.op()), path(envelope.after()), keys.stream().map(this::path).toList());
  }

  private static Column keyBefore(Envelope envelope, int id) {
    Column key = FieldPath.find(envelope.after().type().children(), id).orElseThrow().column();
    return envelope.before().type().children().stream()
        .filter(
            field -> field.name().equalsIgnoreCase(key.name()) && field.type().equals(key.type()))
        .findFirst()
        .orElseThrow(
            () ->
                INVALID.error(
                    "Row 'before' lacks the key column %s, so no delete could be applied. Add it.",
                    key));
  }

  /** The columns to read. */
  List<Column> wanted() {
    return wanted;
  }

  /** What these rows of a batch become, if anything. */
  Optional<VectorRows> of(int partition, RowBatch batch, int[] chosen) {
    StructVector read = batch.rows();
    List<ValueVector> columns =
        new ArrayList<>(sources.stream().map(path -> path.in(read)).toList());
    BitSet deletes = new BitSet();
    int[] kept = chosen;
    StructVector keys = StructVector.of(layout.keyColumns(), chosen.length);
    if (keyPlaces.length > 0) {
      IntStream.Builder changes = IntStream.builder();
      for (int row : chosen) {
        try {
          Action action = actionOf(read, row);
          if (action != Action.NONE) {
            appendKey(read, columns, row, action, keys);
            deletes.set(keys.size() - 1, action == Action.DELETE);
            changes.add(row);
          }
        } catch (BadRecordException e) {
          rejects.add(partition, batch.offsets().get(row), requireNonNull(e.getMessage()));
        }
      }
      kept = changes.build().toArray();
    }
    for (int place = 0; place < columns.size() && kept.length < read.size(); place++) {
      columns.set(place, columns.get(place).select(kept));
    }
    for (int part = 0; part < keyPlaces.length; part++) {
      columns.set(keyPlaces[part], keys.field(part));
    }
    return Optional.of(
            new VectorRows(
                layout, partition, StructVector.wrap(columns, kept.length), deletes, rejects))
        .filter(rows -> rows.size() > 0);
  }

  private Action actionOf(StructVector read, int row) {
    if (recordKeys.in(read).isNull(row) && stream.partitionCount() > 1) {
      throw new BadRecordException(
          "it has no key, so its order among records of other partitions is not known");
    }
    boolean tombstone = ((LongVector) tombstones.in(read)).get(row) != 0;
    if (events == null) {
      return tombstone ? Action.DELETE : Action.WRITE;
    } else if (tombstone) {
      // Debezium sends one after each delete event, for Kafka's own compaction.
      return Action.NONE;
    }
    BytesVector ops = (BytesVector) events.op().in(read);
    String op = ops.isNull(row) ? "null" : ops.string(row);
    if (op.equals("d")) {
      return Action.DELETE;
    } else if (!op.equals("c") && !op.equals("r") && !op.equals("u")) {
      throw new BadRecordException("its op is '" + UserNames.shown(op) + "', not c, r, u or d");
    } else if (events.after().in(read).isNull(row)) {
      throw new BadRecordException("its op is '" + op + "', but 'after' is null");
    }
    return Action.WRITE;
  }

  private void appendKey(
      StructVector read, List<ValueVector> columns, int row, Action action, StructVector keys) {
    boolean fromRow = action == Action.WRITE || !hasOwnKey;
    StructVector decoded =
        fromRow || events != null ? null : decodeKey((BytesVector) recordKeys.in(read), row);
    for (int part = 0; part < keyPlaces.length; part++) {
      ValueVector source;
      if (decoded != null) {
        source = decoded.field(part);
      } else {
        source =
            fromRow
                ? columns.get(keyPlaces[part])
                : requireNonNull(events).keysBefore().get(part).in(read);
      }
      int at = decoded == null ? row : 0;
      if (source.isNull(at)) {
        keys.truncate(keys.size());
        throw new BadRecordException(
            "its key column '" + layout.keyColumns().get(part).name() + "' is null");
      }
      keys.field(part).appendFrom(source, at);
    }
    keys.finishRow();
  }

  /** A tombstone has its key columns only in its record's key. */
  private StructVector decodeKey(BytesVector keys, int row) {
    if (keys.isNull(row)) {
      throw new BadRecordException("it is a tombstone with no key");
    }
    List<Column> columns = layout.keyColumns();
    if (keyCodec == null) {
      keyCodec =
          stream.keyColumns().isEmpty() ? new KeyCodec(Format.JSON, columns) : stream.keyCodec();
    }
    StructVector decoded = StructVector.of(columns, 1);
    try {
      keyCodec.decode(keys.data(), keys.start(row), keys.length(row), decoded);
    } catch (BadRecordException e) {
      throw new BadRecordException(
          "it is a tombstone whose key does not give the key columns (" + e.getMessage() + ")");
    }
    return decoded;
  }

  private FieldPath path(Column field) {
    return FieldPath.find(wanted, field.id()).orElseThrow();
  }
}
