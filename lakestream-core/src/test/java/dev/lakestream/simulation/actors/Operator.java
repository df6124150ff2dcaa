package dev.lakestream.simulation.actors;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.OwnedNamespaces;
import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.StreamSettings;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.simulation.model.Invariant;
import dev.lakestream.simulation.model.StreamModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Changes streams while they are in use. */
public record Operator(Stage stage, Supplier<StreamSpec> specs, List<Deed> deeds) implements Role {
  /** What it may do. */
  public enum Deed {
    ADD_PARTITION,
    RENAME_COLUMN,
    ADD_COLUMN,
    SET_FORMATS,
    TRIM,
    REBUILD_TABLES,
    ABORT_STAGING,
    CREATE_NAMESPACE,
    DROP
  }

  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    return new Actor() {
      private StreamDescriptor stream;

      @Override
      public void round() {
        StreamId name = stage.any(stage.names());
        stream = client.streams().find(name).orElse(null);
        try {
          if (stream == null) {
            client.streams().create(name, specs.get());
          } else if (stage.chance(0.5)) {
            change(client, stream);
          }
        } catch (LakestreamException e) {
          // A statement goes by name, and by one look. Another may have taken or freed the name.
          if (e.kind() != LakestreamException.Kind.ALREADY_EXISTS
              && !e.getMessage().startsWith("Stream " + name)) {
            throw e;
          }
        }
      }

      @Override
      public List<StreamRef> streams() {
        return Stream.ofNullable(stream).map(StreamDescriptor::ref).toList();
      }
    };
  }

  private void change(Client client, StreamDescriptor stream) {
    OwnedStreams streams = client.streams();
    StreamId id = stream.id();
    String fresh = "c" + stage.random().nextInt(1_000_000_000);
    switch (stage.any(deeds)) {
      case ADD_PARTITION -> streams.alter(id, Operator::same, Operator::withAnotherPartition);
      case RENAME_COLUMN -> streams.alter(id, edits -> renameFirst(edits, fresh), Operator::same);
      case ADD_COLUMN -> streams.alter(id, edits -> withColumn(edits, fresh), Operator::same);
      case SET_FORMATS ->
          streams.setOptions(
              id, Map.of("table.formats", specs.get().options().get("table.formats")));
      case TRIM -> trim(client, stream);
      case REBUILD_TABLES -> client.tables().rebuild(stream);
      case ABORT_STAGING -> abortStaging(client, stream);
      case CREATE_NAMESPACE -> createNamespace(client, fresh);
      case DROP -> drop(client, stream);
    }
  }

  private static <T> T same(T value) {
    return value;
  }

  private static StreamSettings withAnotherPartition(StreamSettings settings) {
    Map<String, String> options = new HashMap<>(settings.options());
    options.compute("partitions", (key, count) -> "" + Math.min(3, Integer.parseInt(count) + 1));
    return settings.withOptions(options);
  }

  private static ColumnEdits renameFirst(ColumnEdits edits, String name) {
    return has(edits, name) ? edits : edits.rename(List.of(edits.columns().get(0).name()), name);
  }

  private static ColumnEdits withColumn(ColumnEdits edits, String name) {
    return has(edits, name) ? edits : edits.add(List.of(), Column.of(name, ColumnType.INT, true));
  }

  private static boolean has(ColumnEdits edits, String name) {
    return edits.columns().stream().anyMatch(column -> column.name().equals(name));
  }

  private void trim(Client client, StreamDescriptor stream) {
    LogRef log = stage.any(stream.logs());
    long offset = stage.random().nextLong(new LogIndex(client.storage(), log).fetchEndOffset() + 1);
    stage.ledger().of(stream.ref()).log(log.partition()).allowTrim(offset);
    TrimMarks.raise(client.storage(), log, offset);
  }

  private void abortStaging(Client client, StreamDescriptor stream) {
    StagedWork staged = new StagedWork(client.storage(), stream.ref());
    List<StagedWork.Transaction> transactions = staged.list();
    transactions.forEach(transaction -> stage.abortedWriters().add(transaction.writer()));
    staged.abort(transactions);
  }

  private void createNamespace(Client client, String name) {
    try {
      new OwnedNamespaces(client.storage()).create(name, Map.of());
    } catch (LakestreamException e) {
      if (e.kind() == LakestreamException.Kind.ALREADY_EXISTS
          && client.longestStaleRun().getAsInt() == 0) {
        throw stage.judge().fail(Invariant.NO_FALSE_ALARM, e);
      }
      throw e;
    }
  }

  private void drop(Client client, StreamDescriptor stream) {
    client.streams().drop(stream.id());
    StreamModel model = stage.ledger().of(stream.ref());
    if (model.isDropped() && !client.node().hasBeenHeldUp()) {
      model.onDropReturned();
    }
  }
}
