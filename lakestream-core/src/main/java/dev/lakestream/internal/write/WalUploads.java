package dev.lakestream.internal.write;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.ledger.LedgerObject;
import dev.lakestream.internal.wal.WalEntry;
import dev.lakestream.internal.wal.WalObject;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Stores sealed sections as one WAL object, for any {@link Destination}. */
public final class WalUploads {
  static final DateTimeFormatter DATED_FOLDER =
      DateTimeFormatter.ofPattern("yyyy/MM/dd/HH/mm/ss/", Locale.ROOT);

  private WalUploads() {}

  /** A new name for a WAL object, dated as Ursa's cleaner expects. */
  static String datedLocation(Storage storage, ZoneId zone) {
    return DATED_FOLDER.format(storage.clock().instant().atZone(zone)) + storage.newId();
  }

  /**
   * Looks at a fence while the upload runs, and fails it if the stream was dropped. A drop fences
   * every log of the stream before it returns, so one look is enough.
   */
  public static <T> CompletableFuture<T> unlessFenced(
      Storage storage, List<PendingSection> sections, CompletableFuture<T> upload) {
    LogRef log = sections.get(0).log;
    return upload.thenCombine(
        CompletableFuture.runAsync(() -> Fences.check(storage, log), storage.executor()),
        (uploaded, checked) -> uploaded);
  }

  /** Stores the sections as one WAL object, and describes each in the order given. */
  public static List<WalSection> upload(
      Storage storage, StreamDescriptor stream, String location, List<PendingSection> sections) {
    WalObject object = join(sections);
    storage.retrying(
        () -> {
          storage.objects().put(WalSection.objectKey(location), object.bytes());
          return location;
        });
    return describe(stream, location, object);
  }

  /**
   * The same in a ledger, which names the object.
   *
   * @param folder what its location starts with
   * @param transaction null if it is indexed at once
   */
  public static List<WalSection> appendToLedger(
      Storage storage,
      StreamDescriptor stream,
      String folder,
      @Nullable String transaction,
      List<PendingSection> sections) {
    WalObject object = join(sections);
    LedgerObject stored;
    try {
      stored = storage.ledgers().append(storage, stream.incarnation(), transaction, object.bytes());
    } catch (LakestreamException e) {
      throw e.kind()
          .error(
              e,
              "Cannot append to stream %s. %s Or set its 'wal.profile' to 'cost'.",
              stream.id(),
              e.getMessage());
    }
    return describe(stream, folder + "/" + stored, object);
  }

  private static WalObject join(List<PendingSection> sections) {
    Map<Long, List<WalEntry>> entries = new LinkedHashMap<>();
    sections.forEach(section -> entries.put(section.log.logId(), section.entries));
    return WalObject.of(entries);
  }

  private static List<WalSection> describe(
      StreamDescriptor stream, String location, WalObject object) {
    return object.sections().stream()
        .map(section -> describe(stream, location, object, section))
        .toList();
  }

  private static WalSection describe(
      StreamDescriptor stream, String location, WalObject object, WalObject.Section section) {
    List<Integer> entryEnds = new ArrayList<>();
    int records = 0;
    long minTimestamp = Long.MAX_VALUE;
    long maxTimestamp = Long.MIN_VALUE;
    for (WalEntry entry : section.entries()) {
      records += entry.recordCount();
      entryEnds.add(records);
      minTimestamp = Math.min(minTimestamp, entry.minTimestamp());
      maxTimestamp = Math.max(maxTimestamp, entry.maxTimestamp());
    }
    return new WalSection(
        location,
        object.sections().size() == 1,
        object.dataSize(),
        entryEnds,
        section.position(),
        section.length(),
        section.crc32c(),
        stream.schema().version(),
        minTimestamp,
        maxTimestamp);
  }
}
