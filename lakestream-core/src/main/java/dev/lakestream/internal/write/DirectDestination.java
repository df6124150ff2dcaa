package dev.lakestream.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.WalProfiles;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Storage;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Uploads objects side by side, and indexes each log's sections one after another. */
public final class DirectDestination implements Destination {
  // Readers search from a record's floor, so an idle writer must not use one from long ago.
  private static final long MAX_FLOOR_AGE_MILLIS = 5_000;
  private static final int MAX_UPLOADS = 3;
  private static final KnownEnd UNKNOWN = new KnownEnd(0, 0);

  private final Storage storage;
  private final StreamDescriptor stream;
  private final LogQueues<KnownEnd> queues;
  private final Map<Long, Long> lastSubmittedMillis = new HashMap<>();

  private record Uploaded(List<WalSection> sections, long deadlineMillis) {}

  /** An offset that the log had reached, and when that was learned. */
  private record KnownEnd(long offset, long atMillis) {}

  DirectDestination(Storage storage, StreamDescriptor stream) {
    this.storage = storage;
    this.stream = stream;
    this.queues = new LogQueues<>(storage, UNKNOWN);
  }

  @Override
  public CompletableFuture<?> submit(List<PendingSection> sections) {
    CompletableFuture<Uploaded> upload =
        WalUploads.unlessFenced(storage, sections, storage.async(() -> upload(sections)));
    List<CompletableFuture<KnownEnd>> ends =
        sections.stream().map(section -> fetchEndIfIdle(section.log)).toList();
    return queues.enqueue(
        sections,
        upload.thenCombine(
            CompletableFuture.allOf(ends.toArray(CompletableFuture[]::new)),
            (uploaded, fetched) -> uploaded),
        (place, uploaded, afterLastPut) -> {
          KnownEnd fetched = ends.get(place).getNow(UNKNOWN);
          return publish(
              sections.get(place),
              uploaded.sections().get(place),
              uploaded.deadlineMillis(),
              fetched.atMillis() > afterLastPut.atMillis() ? fetched : afterLastPut);
        });
  }

  /** Fetches a floor beside the upload, where the put would otherwise have to wait for one. */
  private CompletableFuture<KnownEnd> fetchEndIfIdle(LogRef log) {
    long now = storage.now();
    Long last = lastSubmittedMillis.put(log.logId(), now);
    return last != null && now - last <= MAX_FLOOR_AGE_MILLIS
        ? CompletableFuture.completedFuture(UNKNOWN)
        : storage.async(
            () -> new KnownEnd(storage.retrying(new LogIndex(storage, log)::fetchEndOffset), now));
  }

  private Uploaded upload(List<PendingSection> sections) {
    long began = storage.now();
    List<WalSection> uploaded =
        WalProfiles.fetchIsLatency(storage, stream)
            ? WalUploads.appendToLedger(storage, stream, "ledgers", null, sections)
            : WalUploads.upload(
                storage, stream, WalUploads.datedLocation(storage, ZoneOffset.UTC), sections);
    return new Uploaded(uploaded, began + DEADLINE_MILLIS);
  }

  private KnownEnd publish(
      PendingSection pending, WalSection uploaded, long firstDeadline, KnownEnd known) {
    LogIndex index = new LogIndex(storage, pending.log);
    long floor =
        storage.now() - known.atMillis() > MAX_FLOOR_AGE_MILLIS
            ? storage.retrying(index::fetchEndOffset)
            : known.offset();
    WalSection section = uploaded;
    long deadline = firstDeadline;
    for (int uploads = 1; ; uploads++) {
      IndexRecord record = index.append(section, floor, deadline);
      CompletableFuture<Long> baseOffset = pending.baseOffset;
      // A record that is on time proves that some copy counts; only a search says which.
      boolean settled = !record.isLate() && (baseOffset == null || record.baseOffset() == floor);
      Optional<Long> firstCopy =
          settled
              ? Optional.of(record.baseOffset())
              : findFirstCopy(index, record, floor, deadline);
      if (firstCopy.isPresent()) {
        if (baseOffset != null) {
          baseOffset.complete(firstCopy.get());
        }
        return new KnownEnd(record.endOffset(), storage.now());
      }
      if (uploads == MAX_UPLOADS) {
        throw alwaysLate(pending.log);
      }
      // Past the deadline the object may have been cleaned away, so start again with a new one.
      Uploaded again = upload(List.of(pending));
      Fences.check(storage, pending.log);
      section = again.sections().get(0);
      deadline = again.deadlineMillis();
      floor = record.endOffset();
    }
  }

  /** Empty if no copy counts. Fails if a pause was so long that the log no longer tells. */
  private static Optional<Long> findFirstCopy(
      LogIndex index, IndexRecord record, long floor, long deadline) {
    Map<String, Long> firstCopies = new HashMap<>();
    index.searchAppends(
        floor,
        record.endOffset(),
        append -> {
          if (append.createdMillis() <= deadline) {
            firstCopies.putIfAbsent(append.location(), append.baseOffset());
          }
        });
    Long firstCopy = firstCopies.get(record.location());
    if (firstCopy == null && (firstCopies.containsKey("") || !record.isLate())) {
      throw UNAVAILABLE.error(
          "Cannot tell whether the last records for %s were appended: this process was held up for so long that the log no longer names the objects of that time. Writing them again may double them.",
          index.log());
    }
    return Optional.ofNullable(firstCopy);
  }

  public static LakestreamException alwaysLate(LogRef log) {
    return UNAVAILABLE.error(
        "Cannot append to %s: by the metadata store's clock, each attempt took over ten minutes. Check that this machine's clock and the store's agree.",
        log);
  }
}
