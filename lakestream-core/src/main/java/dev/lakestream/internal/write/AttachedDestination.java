package dev.lakestream.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.Attachment;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.text.ParsePosition;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Appends to an Ursa cluster's stream as its brokers do. Its readers know of no void records, so a
 * resent put gives duplicates, to them and to us alike.
 */
final class AttachedDestination implements Destination {
  // No copy lies above this floor, and no put misses this deadline.
  private static final long NEVER_VOID = Long.MAX_VALUE;

  private final Storage storage;
  private final StreamDescriptor stream;
  private final Attachment attachment;
  // Each put tells the next whether it is the log's first.
  private final LogQueues<Boolean> queues;

  AttachedDestination(Storage storage, StreamDescriptor stream, Attachment attachment) {
    this.storage = storage;
    this.stream = stream;
    this.attachment = attachment;
    this.queues = new LogQueues<>(storage, true);
  }

  @Override
  public CompletableFuture<?> submit(List<PendingSection> sections) {
    if (attachment.logAppendTime()) {
      long now = storage.now();
      sections.forEach(
          section -> section.entries.replaceAll(entry -> entry.withLogAppendTime(now)));
    }
    String location = WalUploads.datedLocation(storage, ZoneId.of(attachment.timeZone()));
    return queues.enqueue(
        sections,
        storage.async(() -> WalUploads.upload(storage, stream, location, sections)),
        (place, uploaded, isFirst) -> {
          if (isFirst) {
            checkTimeZone(sections.get(place).log);
          }
          publish(sections.get(place), uploaded.get(place));
          return false;
        });
  }

  /**
   * The cluster deletes WAL objects by the local time in their names, so one named in another zone
   * may go before it is compacted. A broker's last append, if it is still in the WAL, shows the
   * zone.
   */
  private void checkTimeZone(LogRef log) {
    IndexRecord last = storage.retrying(new LogIndex(storage, log)::findLast).orElse(null);
    if (last == null
        || !last.isWal()
        || last.wal() != null
        || !last.location().matches("\\d{4}(/\\d\\d){5}/.*")) {
      return;
    }
    LocalDateTime named =
        LocalDateTime.from(WalUploads.DATED_FOLDER.parse(last.location(), new ParsePosition(0)));
    long minutesOff =
        Duration.between(
                Instant.ofEpochMilli(last.createdMillis()),
                named.atZone(ZoneId.of(attachment.timeZone())))
            .toMinutes();
    // No two zones are further apart than 26 hours; more means that the metadata was copied.
    if (Math.abs(minutesOff) >= 25 && Math.abs(minutesOff) <= 26 * 60) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot append to %s: its brokers date their objects %+d minutes from time zone %s, and the cluster deletes objects by that date. Set option 'ursa.time-zone' to the brokers' zone.",
          log, minutesOff, attachment.timeZone());
    }
  }

  private void publish(PendingSection pending, WalSection section) {
    // A lease for each put: none outlives its session unnoticed, or holds up a topic's deletion.
    String id = storage.newId();
    Key lease = Fences.leaseKey(pending.log, id);
    storage.retrying(() -> storage.metadata().putEphemeral(lease, id.getBytes(UTF_8)));
    try {
      // The deleter fences, then waits for leases. Looking only now leaves no gap between the two.
      Fences.check(storage, pending.log);
      long baseOffset =
          new LogIndex(storage, pending.log).append(section, NEVER_VOID, NEVER_VOID).baseOffset();
      if (pending.baseOffset != null) {
        pending.baseOffset.complete(baseOffset);
      }

    } finally {
      storage.retrying(
          () -> {
            storage.metadata().delete(lease);
            return lease;
          });
    }
  }
}
