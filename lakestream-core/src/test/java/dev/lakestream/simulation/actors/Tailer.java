package dev.lakestream.simulation.actors;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.simulation.model.Invariant;
import dev.lakestream.simulation.model.LogModel;
import dev.lakestream.simulation.model.Seen;
import dev.lakestream.simulation.model.StreamModel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Follows a stream from its earliest offsets, as records or as rows, and now and then starts over.
 */
public record Tailer(Stage stage, Storage truth) implements Role {
  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    return stage.chance(0.5)
        ? new Reading<>(
            client,
            LogModel.View.RECORDS,
            stream -> StreamScanner.ofRecords(client.storage(), TrimPolicy.FAIL, ScanListener.NONE),
            Seen::of)
        : new Reading<RowBatch>(
            client,
            LogModel.View.ROWS,
            stream ->
                StreamScanner.ofRows(
                    client.storage(), Seen.columns(stream), TrimPolicy.FAIL, ScanListener.NONE),
            batch -> Seen.of(batch.rows()));
  }

  private final class Reading<B> implements Actor {
    private final Client client;
    private final LogModel.View view;
    private final Function<StreamDescriptor, StreamScanner<B>> open;
    private final Function<B, List<Seen>> unpack;
    private StreamDescriptor stream;
    private StreamScanner<B> scanner;
    private List<Long> positions;

    Reading(
        Client client,
        LogModel.View view,
        Function<StreamDescriptor, StreamScanner<B>> open,
        Function<B, List<Seen>> unpack) {
      this.client = client;
      this.view = view;
      this.open = open;
      this.unpack = unpack;
    }

    @Override
    public void round() {
      if (scanner == null || stage.chance(0.15)) {
        startOver();
      }
      // A slow reader keeps its plan while the files in it are replaced and deleted.
      int steps = stage.chance(0.6) ? stage.random().nextInt(2) : 100;
      try {
        while (scanner != null && steps-- > 0 && check(scanner.poll())) {
          stage.scheduler().tick();
        }
      } catch (LakestreamException e) {
        if (e.kind() != LakestreamException.Kind.DATA_LOSS || !wasOvertakenByTrim()) {
          throw e;
        }
        close();
      }
    }

    private void startOver() {
      close();
      stream = client.streams().find(stage.any(stage.names())).orElse(null);
      if (stream != null) {
        positions = new ArrayList<>(Offsets.earliest(client.storage(), stream));
        scanner = open.apply(stream);
        for (int partition = 0; partition < positions.size(); partition++) {
          scanner.add(
              "p" + partition,
              new LogSlice(stream, partition, positions.get(partition), LogIndex.UNBOUNDED));
        }
      }
    }

    private boolean check(Fetched<B> step) {
      StreamModel model = stage.ledger().of(stream.ref());
      if (step == null || model.isDropped()) {
        return false;
      }
      int partition = step.slice().partition();
      long from = positions.set(partition, step.nextOffset());
      List<Seen> expected = model.log(partition).expected(view, from, step.nextOffset());
      List<Seen> seen = step.batch() == null ? List.of() : unpack.apply(step.batch());
      stage
          .judge()
          .require(
              seen.equals(expected) && step.nextOffset() >= from,
              Invariant.READERS_AGREE,
              stream.log(partition),
              "holds",
              expected,
              "and a reader got",
              seen);
      return true;
    }

    private boolean wasOvertakenByTrim() {
      return stream.logs().stream()
          .anyMatch(log -> positions.get(log.partition()) < TrimMarks.fetchEnforced(truth, log));
    }

    @Override
    public List<StreamRef> streams() {
      return Stream.ofNullable(stream).map(StreamDescriptor::ref).toList();
    }

    @Override
    public void close() {
      if (scanner != null) {
        scanner.close();
        scanner = null;
      }
    }
  }
}
