package dev.lakestream.internal.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexScan;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Moves a trim mark that is unreadable or lies beyond its log's end. */
final class TrimMarkRepair {
  private TrimMarkRepair() {}

  /** It goes to the first stored record and not to the end, which would hide unread ones. */
  static Optional<MetadataRepair.Step> run(Storage storage, LogRef log) {
    Reading<Long> mark = MarkCheck.readTrimMark(storage, log);
    AtomicLong end = new AtomicLong(IndexSlot.fetchEndOffset(storage, log));
    if (!mark.failed() && mark.value() > end.get()) {
      new IndexScan(storage, log, end.get())
          .advanceToProvenEnd(record -> end.set(record.endOffset()));
    }
    if (!mark.failed() && mark.value() <= end.get()) {
      return Optional.empty();
    }
    long first =
        IndexSlot.find(storage, log, 0)
            .map(IndexSlot::record)
            .map(record -> isDeleted(record) ? record.endOffset() : record.baseOffset())
            .orElse(0L);
    storage.metadata().put(TrimMarks.key(log), Long.toString(first).getBytes(UTF_8));
    return Optional.of(
        new MetadataRepair.Step(
            log.partition(),
            "Moved the trim mark to the first stored offset, "
                + first
                + ". Trim again if earlier records should stay hidden."));
  }

  private static boolean isDeleted(IndexRecord record) {
    CompactedExtras compacted = record.compacted();
    return compacted != null && compacted.range().isDeleted();
  }
}
