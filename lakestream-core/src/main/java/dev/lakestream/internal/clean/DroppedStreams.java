package dev.lakestream.internal.clean;

import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.ledger.LedgerRecords;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Deletes what dropped streams have left, but for their fences and the record of their drop. It
 * does so again and again, since a process that has not heard of a drop may still write.
 */
final class DroppedStreams {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * Every folder under /lakestream that has a record, or a folder of records, for each incarnation.
   * The store cannot list folders.
   */
  private static final List<String> RECORD_FOLDERS =
      List.of(
          "journals",
          "index-positions",
          "settled",
          "staging",
          "errors",
          "replays",
          "copies",
          "receipts",
          "mirrors");

  private final Storage storage;
  private final OwnedStreams streams;
  private final Tables tables;
  private final Layout layout;
  private final Map<StreamRef, Long> foundEmptyMillis = new ConcurrentHashMap<>();

  DroppedStreams(Storage storage, OwnedStreams streams, Tables tables) {
    this.storage = storage;
    this.streams = streams;
    this.tables = tables;
    this.layout = new Layout(storage);
  }

  void purge(Pass pass) {
    for (StreamDescriptor stream : storage.retrying(streams::listDropping)) {
      pass.attempt(stream.ref(), () -> streams.finishDrop(stream.ref()));
    }
    for (OwnedStreams.Drop drop : storage.retrying(streams::listDropped)) {
      StreamRef ref = drop.stream().ref();
      long now = storage.now();
      boolean quiet =
          now - drop.millis() > DAY_MILLIS
              && now - foundEmptyMillis.getOrDefault(ref, 0L) < DAY_MILLIS;
      if (drop.millis() <= pass.cutOffMillis() && !quiet) {
        pass.attempt(ref, () -> purge(pass, drop.stream()));
      }
    }
  }

  private void purge(Pass pass, StreamDescriptor stream) {
    boolean hadLogs = pass.inParallel(stream.logs(), this::purgeLog).contains(true);
    List<Key> records =
        pass.inParallel(RECORD_FOLDERS, folder -> fetchRecords(folder, stream)).stream()
            .flatMap(List::stream)
            .toList();
    pass.inParallel(records, this::delete);

    List<Listed> objects = new ArrayList<>(layout.dataFiles(stream));
    objects.addAll(layout.journalEntries(stream));
    objects.addAll(layout.stagedObjects(stream));
    objects.addAll(layout.replayChoices(stream));
    objects.addAll(layout.mirrorPages(stream));
    objects.addAll(layout.sightings(stream));
    Stream.of(TableRole.values())
        .forEach(role -> objects.addAll(layout.icebergFiles(stream, role)));
    boolean hadObjects = !objects.isEmpty() || layout.hasDeltaLog(stream);
    if (hadObjects) {
      // A table that a late job made again cannot be dropped once its metadata is gone.
      tables.drop(stream);
      pass.delete(objects);
    }
    // Last, since BookKeeper may be out of this process's reach.
    if (!purgeLedgers(stream) && !hadObjects && !hadLogs && records.isEmpty()) {
      foundEmptyMillis.put(stream.ref(), storage.now());
    }
  }

  /** Returns whether there were any. */
  private boolean purgeLedgers(StreamDescriptor stream) {
    LedgerRecords records = new LedgerRecords(storage, stream.incarnation());
    List<LedgerRecords.Use> ledgers = records.list();
    ledgers.forEach(records::delete);
    return !ledgers.isEmpty();
  }

  /** Returns whether there was anything. It reads first, so that an empty log costs no write. */
  private boolean purgeLog(LogRef log) {
    MetadataStore metadata = storage.metadata();
    Key first = IndexKey.sequence(log.logId());
    Key end = new Key(first.path() + "~", first.partitionKey());
    boolean hasIndex = !metadata.scan(first, end, 1).isEmpty();
    if (hasIndex) {
      metadata.deleteRange(first, end);
    }
    List<Key> others =
        Stream.concat(
                metadata.children("/lakestream/cursors/" + log.logId()).stream(),
                metadata
                    .get(new Key("/mark-deleted-offsets/" + log.logId(), first.partitionKey()))
                    .stream())
            .map(MetadataStore.Entry::key)
            .toList();
    others.forEach(metadata::delete);
    return hasIndex || !others.isEmpty();
  }

  private List<Key> fetchRecords(String folder, StreamDescriptor stream) {
    String path = "/lakestream/" + folder + "/" + stream.incarnation();
    return Stream.concat(
            storage.metadata().get(Key.of(path)).stream(),
            storage.metadata().children(path).stream())
        .map(MetadataStore.Entry::key)
        .toList();
  }

  private Key delete(Key record) {
    storage.metadata().delete(record);
    return record;
  }
}
