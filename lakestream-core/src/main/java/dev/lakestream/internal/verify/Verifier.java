package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRecords;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.Tables;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Checks a warehouse, or some of its streams. It writes nothing, and may run beside writers, the
 * materialization job and the cleaner. A store or catalog that fails makes it throw.
 *
 * <p>It holds the names of one stream's Parquet files and its unapplied journal entries, and a few
 * WAL sections. Give it a thread of its own, not one of the storage's executor.
 */
public final class Verifier {
  public static final StreamSelection ALL_STREAMS = StreamSelection.matching(Pattern.compile(".*"));

  /** How much is read. */
  public enum Depth {
    /** The metadata, and whether each object is there with its size. */
    QUICK,
    /** Every stored record too. */
    FULL
  }

  private final Storage storage;
  private final Streams streams;
  private final Tables tables;
  private final boolean attached;

  private Verifier(Storage storage, Streams streams, Tables tables, boolean attached) {
    this.storage = storage;
    this.streams = streams;
    this.tables = tables;
    this.attached = attached;
  }

  /** For an owned warehouse. */
  public static Verifier of(Storage storage, Tables tables) {
    return new Verifier(storage, new OwnedStreams(storage, tables), tables, false);
  }

  /** For an Ursa cluster's, of which it checks the index, the trim marks and the objects. */
  public static Verifier ofAttached(Storage storage, Streams streams) {
    return new Verifier(storage, streams, new Tables(storage, List.of()), true);
  }

  /** Checks everything. */
  public Report verify() {
    return verify(ALL_STREAMS, Depth.FULL);
  }

  /** A named stream must exist; a pattern may match none. */
  public Report verify(StreamSelection selection, Depth depth) {
    Looks looks = new Looks(storage);
    ObjectCheck objects = new ObjectCheck(storage, depth);
    long count =
        attached ? checkAttached(selection, looks, objects) : checkOwned(selection, looks, objects);
    return looks.finish(count, objects.count());
  }

  private long checkAttached(StreamSelection selection, Looks looks, ObjectCheck objects) {
    List<StreamDescriptor> chosen = storage.retrying(() -> selection.resolve(streams));
    for (StreamDescriptor stream : chosen) {
      BooleanSupplier isDropped =
          () -> storage.retrying(() -> streams.find(stream.ref())).isEmpty();
      StreamChecks checks = new StreamChecks(looks, isDropped);
      for (LogRef log : stream.logs()) {
        checks.run(() -> IndexCheck.ofAttached(storage, log));
        checks.run(() -> new MarkCheck(storage, stream, log).checkTrimMark());
        objects.walk(stream, log, checks);
      }
    }
    return chosen.size();
  }

  private long checkOwned(StreamSelection selection, Looks looks, ObjectCheck objects) {
    RecordCheck records = new RecordCheck(storage);
    looks.run(records::checkMarker);
    if (looks.settle()) {
      // With the wrong store, every object would seem lost.
      return 0;
    }
    records.checkShared(looks);
    StreamRecords stored = new StreamRecords(storage);
    long count = 0;
    for (StreamId id : choose(selection, stored)) {
      Supplier<Reading<Optional<StreamDescriptor>>> read =
          () -> Reading.of(storage, () -> stored.findListed(id));
      Reading<Optional<StreamDescriptor>> record = read.get();
      if (record.failed()) {
        Place place = Place.of(id).at(StreamRecords.key(id).path());
        looks.run(
            () -> read.get().toFindings(Fault.UNREADABLE_RECORD, place, Repair.RESTORE_RECORD));
        count++;
      } else if (record.value().filter(stream -> !stream.dropping()).isPresent()) {
        StreamDescriptor stream = record.value().orElseThrow();
        checkStream(stream, new StreamChecks(looks, () -> stored.isDropped(stream.ref())), objects);
        count++;
      }
    }
    return count;
  }

  private List<StreamId> choose(StreamSelection selection, StreamRecords stored) {
    List<StreamId> all = stored.listIds();
    if (selection instanceof StreamSelection.Named named) {
      for (StreamId id : named.ids()) {
        if (!all.contains(id)) {
          throw NOT_FOUND.error(
              "Cannot verify stream %s: it does not exist in warehouse %s. Check the name and the warehouse.",
              id, storage.objects().uri(""));
        }
      }
    }
    return all.stream().filter(selection::includes).toList();
  }

  private void checkStream(StreamDescriptor stream, StreamChecks checks, ObjectCheck objects) {
    try {
      checks.run(() -> new RecordCheck(storage).checkOf(stream));
      checks.run(() -> new StructureCheck(storage, tables, current(stream)).run());
      for (LogRef log : stream.logs()) {
        checks.run(new MarkCheck(storage, stream, log)::checkAll);
        objects.walk(stream, log, checks);
      }
      new StagingCheck(storage, streams, stream, objects).walk(checks);
    } catch (LakestreamException e) {
      if (e.kind() != CORRUPT) {
        throw e;
      }
      // Damage that no check can get past, such as a key that is no index key, spares other
      // streams.
      Finding finding =
          new Finding(
              Fault.UNREADABLE_RECORD,
              Place.of(stream.id()),
              e.getMessage() + " The rest of the stream was not checked.",
              Repair.RESTORE_RECORD);
      checks.run(() -> List.of(finding));
    }
  }

  /** It may have gained partitions, or lost a table format, since it was listed. */
  private StreamDescriptor current(StreamDescriptor stream) {
    return new StreamRecords(storage)
        .find(stream.id())
        .filter(found -> found.ref().equals(stream.ref()))
        .orElse(stream);
  }
}
