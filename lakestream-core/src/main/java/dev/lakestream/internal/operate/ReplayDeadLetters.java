package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.decode.RowDecoder;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.LeasedWrite;
import dev.lakestream.internal.transaction.LeasedWriter;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.RecordWriter;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Appends dead letters again, in rounds. One compare-and-set fixes which letters a round holds.
 * Whoever finds it unfinished then writes just those, as an epoch that commits only once.
 */
final class ReplayDeadLetters {
  static final Procedure PROCEDURE =
      new Procedure(
          "replay_dead_letters",
          "Appends the compacted dead letters that fit the stream's columns now, with their keys, headers, timestamps and partitions. Each is appended once, however often this is called.",
          List.of(),
          new Layout<Counts>()
              .number("replayed", "The dead letters that this call appended.", Counts::replayed)
              .number("replayed_before", "Those that another call had appended.", Counts::before)
              .number(
                  "remaining",
                  "Those that still do not fit. A later call tries them again.",
                  Counts::remaining),
          call -> List.of(new ReplayDeadLetters(call).run()));

  private record Counts(long replayed, long before, long remaining) {}

  /** The stream's latest round. {@code choice} is the key of its {@link Choice}. */
  private record Round(long epoch, String choice, boolean finished) {}

  /** A round's letters, and those of all rounds up to it. */
  private record Choice(OffsetRuns own, OffsetRuns all) {}

  private final Warehouse warehouse;
  private final Storage storage;
  private final StreamDescriptor stream;
  private final Documents<Round> rounds;

  private ReplayDeadLetters(Call call) {
    this.warehouse = call.warehouse();
    this.storage = call.storage();
    this.stream = call.stream();
    this.rounds = new Documents<>(storage, Round.class);
  }

  private Counts run() {
    if (!stream.primaryKey().isEmpty()) {
      throw INVALID.error(
          "Cannot replay the dead letters of stream %s: it has a primary key, so an old record would replace its key's newer row. Pick those that still apply from its dead-letter table, and insert them.",
          stream.id());
    }
    Key key = Key.of("/lakestream/replays/" + stream.incarnation());
    long replayed = 0;
    while (true) {
      Optional<Documents.Stored<Round>> stored = storage.retrying(() -> rounds.find(key));
      Optional<Round> last = stored.map(Documents.Stored::value);
      long version = stored.map(Documents.Stored::version).orElse(MetadataStore.ABSENT);
      if (last.isPresent() && !last.get().finished()) {
        replayed += finish(key, last.get(), version);
        continue;
      }
      Survey survey = new Survey(last.map(round -> load(round).all()).orElseGet(OffsetRuns::empty));
      stream.logs().forEach(survey::add);
      if (survey.choice.own().runs().isEmpty()) {
        return new Counts(replayed, Math.max(0, survey.chosen - replayed), survey.remaining);
      }
      Round next =
          new Round(
              last.map(round -> round.epoch() + 1).orElse(0L),
              stream.deadLetterFolder() + "/_replays/" + storage.newId(),
              false);
      Manifests.write(storage, next.choice(), survey.choice);
      Optional<Documents.Stored<Round>> decided = rounds.swap(key, next, version);
      if (decided.isPresent()) {
        replayed += finish(key, next, decided.get().version());
        return new Counts(replayed, Math.max(0, survey.chosen - replayed), survey.remaining);
      }
    }
  }

  /** Returns how many records it appended: none if another call has committed the round. */
  private long finish(Key key, Round round, long version) {
    OffsetRuns letters = load(round).own();
    LeasedWrite write =
        warehouse.transactions().begin("replay/" + stream.incarnation(), List.of(stream.ref()));
    long appended = 0;
    // The round's letters may have been chosen under a newer schema than this call began with.
    try (LeasedWriter writer =
        new LeasedWriter(storage, warehouse.streams().load(stream.ref()), write.ticket())) {
      for (int partition : letters.runs().keySet()) {
        appended += copy(letters, partition, writer);
      }
      if (!write.commit(round.epoch(), List.of(writer.finish()))) {
        appended = 0;
      }
    } catch (RuntimeException e) {
      try {
        write.abort(List::of);
      } catch (RuntimeException aborting) {
        e.addSuppressed(aborting);
      }
      throw e;
    }
    rounds.swap(key, new Round(round.epoch(), round.choice(), true), version);
    return appended;
  }

  private long copy(OffsetRuns letters, int partition, RecordWriter writer) {
    long[] copied = {0};
    DeadLetters.read(
        storage,
        stream,
        stream.log(partition),
        letters.endOffset(partition),
        records -> {
          for (int row = 0; row < records.size(); row++) {
            if (letters.contains(partition, records.offsets().get(row))) {
              byte[] key = records.keys().copyOrNull(row);
              byte[] value = records.values().copy(row);
              writer.append(
                  partition,
                  records.timestampMillis(row),
                  key,
                  key == null ? 0 : key.length,
                  value,
                  value.length,
                  records.copyHeaders(row));
              copied[0]++;
            }
          }
        });
    return copied[0];
  }

  private Choice load(Round round) {
    return storage.retrying(() -> Manifests.read(storage, round.choice(), Choice.class));
  }

  /** Sorts the dead letters into those that earlier rounds took, those that fit, and the rest. */
  private final class Survey {
    final Choice choice = new Choice(OffsetRuns.empty(), OffsetRuns.empty());
    long chosen;
    long remaining;

    private final OffsetRuns earlier;
    private final RowDecoder decoder =
        new RowDecoder(
            SchemaVersions.asIfAppendedNow(storage, stream),
            StreamOptions.Replay.LOGICAL,
            List.of());
    private long previous;

    Survey(OffsetRuns earlier) {
      this.earlier = earlier;
    }

    void add(LogRef log) {
      previous = -1;
      // To stop short of an earlier round's letters would be to forget that it took them.
      DeadLetters.read(
          storage,
          stream,
          log,
          earlier.endOffset(log.partition()),
          records -> add(log.partition(), records));
    }

    private void add(int partition, RecordBatch records) {
      BitSet misfits = new BitSet();
      decoder.decode(
          partition, stream.schema().version(), records, (batch, row, reason) -> misfits.set(row));
      for (int row = 0; row < records.size(); row++) {
        long offset = records.offsets().get(row);
        boolean taken = earlier.contains(partition, offset);
        if (taken || !misfits.get(row)) {
          chosen++;
          choice.all().add(partition, offset, previous);
          if (!taken) {
            choice.own().add(partition, offset, previous);
          }
        } else {
          remaining++;
        }
        previous = offset;
      }
    }
  }
}
