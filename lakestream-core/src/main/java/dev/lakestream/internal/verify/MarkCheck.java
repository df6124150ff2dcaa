package dev.lakestream.internal.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Children;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;

/** Checks what points into a log: its trim mark, its cursors and its fence. */
final class MarkCheck {
  private final Storage storage;
  private final StreamDescriptor stream;
  private final LogRef log;

  MarkCheck(Storage storage, StreamDescriptor stream, LogRef log) {
    this.storage = storage;
    this.stream = stream;
    this.log = log;
  }

  List<Finding> checkAll() {
    List<Finding> findings = new ArrayList<>(checkTrimMark());
    Cursors cursors = new Cursors(storage, log);
    for (MetadataStore.Entry entry : Children.of(storage, cursors.folder())) {
      findings.addAll(checkCursor(cursors, entry.key()));
    }
    if (Fences.isRaised(storage, log.logId())) {
      findings.add(
          new Finding(
              Fault.FENCED_LOG,
              Place.of(log),
              "Its log has the fence of a dropped stream, so writers refuse it and the cleaner deletes its WAL objects.",
              new Repair(
                  "Copy what can still be read into a new stream, and drop this one.", null)));
    }
    return findings;
  }

  List<Finding> checkTrimMark() {
    Repair repair = stream.isAttached() ? Repair.BY_CLUSTER : Repair.repairMetadata(stream.id());
    Place place = Place.of(log).at(TrimMarks.key(log).path());
    Reading<Long> mark = readTrimMark(storage, log);
    return mark.failed()
        ? mark.toFindings(Fault.UNREADABLE_RECORD, place, repair)
        : beyondEnd(Fault.TRIM_BEYOND_END, place, "The trim mark", mark.value(), repair);
  }

  static Reading<Long> readTrimMark(Storage storage, LogRef log) {
    return Reading.of(storage, () -> TrimMarks.fetch(storage, log));
  }

  private List<Finding> checkCursor(Cursors cursors, Key key) {
    String name = URLDecoder.decode(key.name(), UTF_8);
    Place place = Place.of(log).at(key.path());
    Reading<Long> offset = Reading.of(storage, () -> cursors.find(name).orElse(0L));
    Repair repair = Repair.resetCursor(log, name);
    return offset.failed()
        ? offset.toFindings(Fault.UNREADABLE_RECORD, place, repair)
        : beyondEnd(
            Fault.CURSOR_BEYOND_END, place, "Cursor '" + name + "'", offset.value(), repair);
  }

  /** The end is read last, since it only rises. */
  private List<Finding> beyondEnd(
      Fault fault, Place place, String what, long offset, Repair repair) {
    long end = offset == 0 ? 0 : IndexSlot.fetchEndOffset(storage, log);
    return offset <= end
        ? List.of()
        : List.of(
            new Finding(
                fault,
                place,
                what + " is at offset " + offset + ", but the partition ends at " + end + ".",
                repair));
  }
}
