package dev.lakestream.internal.clean;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.iceberg.IcebergTables;
import dev.lakestream.internal.journal.DataFileKeys;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.transaction.WriteRemains;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists objects by kind, and leaves out any whose key we would not have written. */
final class Layout {
  private static final String ID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  private static final Pattern JOURNAL_ENTRY = Pattern.compile("\\d{1,18}-" + ID);
  private static final Pattern DATA_FILE =
      Pattern.compile("\\d{1,9}-\\d{1,18}-\\d{1,18}-" + ID + "\\.parquet");
  private static final Pattern ICEBERG_FILE =
      Pattern.compile(
          "(snap-\\d+-\\d+-ID|ID-m\\d+)\\.avro|\\d+-ID(\\.gz)?\\.metadata\\.json"
              .replace("ID", ID));
  private static final Pattern STAGED_OBJECT =
      Pattern.compile("ID_\\d{1,18}_ID/(manifest|(ID/)?\\d+)".replace("ID", ID));
  private static final Pattern WAL_HOUR = Pattern.compile("\\d{4}(/\\d\\d){3}");
  private static final Pattern WAL_OBJECT = Pattern.compile("\\d\\d/\\d\\d/" + ID);
  private static final Pattern BARE_ID = Pattern.compile(ID);
  private static final Pattern DECISION_MANIFEST = Pattern.compile(ID + "_" + ID);
  private static final Pattern STREAM_SIGHTINGS = Pattern.compile("files|staged|ledgers");
  private static final Pattern MIRROR_PAGE = Pattern.compile("\\d{1,9}/\\d{1,18}");

  private final Storage storage;

  Layout(Storage storage) {
    this.storage = storage;
  }

  List<Listed> journalEntries(StreamDescriptor stream) {
    return list(new Journal(storage, stream.ref()).folder(), JOURNAL_ENTRY);
  }

  List<Listed> dataFiles(StreamDescriptor stream) {
    return Stream.of(TableRole.values())
        .flatMap(role -> list(DataFileKeys.folder(role.folder(stream)), DATA_FILE).stream())
        .toList();
  }

  List<Listed> icebergFiles(StreamDescriptor stream, TableRole role) {
    return list(IcebergTables.metadataFolder(stream, role), ICEBERG_FILE);
  }

  boolean hasDeltaLog(StreamDescriptor stream) {
    return Stream.of(TableRole.values())
        .anyMatch(role -> !storage.objects().list(role.folder(stream) + "/_delta_log").isEmpty());
  }

  List<Listed> stagedObjects(StreamDescriptor stream) {
    return list(WriteRemains.stagedFolder(stream.ref()), STAGED_OBJECT);
  }

  /** The folders {@code wal/yyyy/MM/dd/HH} that have objects or sightings, oldest first. */
  Set<String> walHours() {
    List<String> folders = List.of("wal");
    for (int depth = 0; depth < 4; depth++) {
      folders =
          folders.stream()
              .flatMap(folder -> storage.objects().listFolders(folder).stream())
              .filter(folder -> folder.matches("wal/\\d{4}(/\\d\\d)*"))
              .toList();
    }
    Set<String> hours = new TreeSet<>(folders);
    list(Sightings.FOLDER + "/wal", WAL_HOUR)
        .forEach(found -> hours.add(found.key().substring(Sightings.FOLDER.length() + 1)));
    return hours;
  }

  List<Listed> walObjects(String hour) {
    return list(hour, WAL_OBJECT);
  }

  List<Listed> writeManifests() {
    return list(WriteRemains.WRITE_MANIFESTS, BARE_ID);
  }

  List<Listed> decisionManifests() {
    return list(WriteRemains.DECISION_MANIFESTS, DECISION_MANIFEST);
  }

  List<Listed> replayChoices(StreamDescriptor stream) {
    return list(stream.deadLetterFolder() + "/_replays", BARE_ID);
  }

  List<Listed> mirrorPages(StreamDescriptor stream) {
    return list("manifests/mirrors/" + stream.incarnation(), MIRROR_PAGE);
  }

  List<Listed> sightings(StreamDescriptor stream) {
    return list(Sightings.FOLDER + "/" + stream.incarnation(), STREAM_SIGHTINGS);
  }

  static String name(Listed object) {
    return object.key().substring(object.key().lastIndexOf('/') + 1);
  }

  /** A number of the name of a journal entry or a data file, counted from 0. */
  static long number(Listed object, int place) {
    return Long.parseLong(name(object).split("-", -1)[place]);
  }

  private List<Listed> list(String folder, Pattern below) {
    return storage.objects().list(folder).stream()
        .filter(object -> below.matcher(object.key().substring(folder.length() + 1)).matches())
        .toList();
  }
}
