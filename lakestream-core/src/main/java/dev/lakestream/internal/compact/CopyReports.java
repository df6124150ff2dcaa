package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the job last said of each copy of a stream. A copy's place is in its target; this lags
 * behind it, and is for retention and for people.
 */
public final class CopyReports {
  private static final String FOLDER = "/lakestream/copies/";

  private final Storage storage;
  private final StreamDescriptor stream;
  private final Documents<Report> reports;

  /**
   * How far a copy has come.
   *
   * @param offsets the next of each partition; none until the target has answered
   * @param leftOut records that were rejected, and offsets that were trimmed and skipped
   */
  public record Report(
      List<Long> offsets,
      long leftOut,
      @Nullable String location,
      LastErrors.@Nullable Failure failure) {
    private static final Report NONE = new Report(List.of(), 0, null, null);

    /** 0 if it is not known. */
    public long offset(int partition) {
      return partition < offsets.size() ? offsets.get(partition) : 0;
    }
  }

  public CopyReports(Storage storage, StreamDescriptor stream) {
    this.storage = storage;
    this.stream = stream;
    this.reports = new Documents<>(storage, Report.class);
  }

  public Report fetch(String copy) {
    return storage
        .retrying(() -> reports.find(key(copy)))
        .map(Documents.Stored::value)
        .orElse(Report.NONE);
  }

  public void put(String copy, Report report) {
    reports.put(key(copy), report);
  }

  /** The message must hold no secret. */
  public void putFailure(String copy, String message) {
    Report last = fetch(copy);
    put(
        copy,
        new Report(
            last.offsets(),
            last.leftOut(),
            last.location(),
            LastErrors.Failure.of(message, storage.now())));
  }

  public void delete(String copy) {
    storage.metadata().delete(key(copy));
  }

  /** For each partition, the least offset that a copy may still need. */
  List<Long> fetchFloors() {
    List<Report> all =
        StreamCopies.fetch(storage, stream).stream().map(policy -> fetch(policy.name())).toList();
    return stream.logs().stream()
        .map(
            log ->
                all.stream()
                    .mapToLong(report -> report.offset(log.partition()))
                    .min()
                    .orElse(Long.MAX_VALUE))
        .toList();
  }

  private Key key(String copy) {
    return Key.of(FOLDER + stream.incarnation() + "/" + copy);
  }
}
