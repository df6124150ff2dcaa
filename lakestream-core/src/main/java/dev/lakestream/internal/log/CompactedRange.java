package dev.lakestream.internal.log;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.SelfChecking;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The offsets [startOffset, endOffset) of one log, as Parquet. Both lie on index record boundaries.
 *
 * @param payloadBytes the WAL bytes that the range replaces
 * @param data the records that fit the schema, if any did
 * @param deadLetters the others, if there were any
 * @param rowGroupCuts the first offset of each row group of the data but the first
 * @param schemaVersion the newest version whose fields the data file has
 * @param appendCount how many {@link Append}s its footer lists
 * @param firstAppendMillis none of them is older
 * @param rawCount how many rows of the data also hold their value's own bytes
 */
public record CompactedRange(
    int partition,
    long logId,
    long startOffset,
    long endOffset,
    long payloadBytes,
    @Nullable ParquetObject data,
    @Nullable ParquetObject deadLetters,
    List<Long> rowGroupCuts,
    int schemaVersion,
    long minTimestamp,
    long maxTimestamp,
    int appendCount,
    long firstAppendMillis,
    long rawCount)
    implements Serializable, SelfChecking {

  private static final int NO_SCHEMA = 0;

  @Override
  public void checkStored() {
    SelfChecking.require(
        startOffset < endOffset && endOffset - startOffset <= Integer.MAX_VALUE,
        "a range has impossible offsets");
  }

  /** Whether it is the result of {@link #withoutFiles}, and not a range that never had a record. */
  public boolean isDeleted() {
    return schemaVersion == NO_SCHEMA;
  }

  public LogRef log(StreamId stream) {
    return new LogRef(stream, partition, logId);
  }

  public List<ParquetObject> files() {
    return Stream.of(data, deadLetters).filter(Objects::nonNull).toList();
  }

  public long rowCount() {
    return data == null ? 0 : data.rowCount();
  }

  public long deadLetterCount() {
    return deadLetters == null ? 0 : deadLetters.rowCount();
  }

  public long storedBytes() {
    return files().stream().mapToLong(ParquetObject::size).sum();
  }

  /** What stays of it once its records are deleted. */
  public CompactedRange withoutFiles() {
    return new CompactedRange(
        partition,
        logId,
        startOffset,
        endOffset,
        payloadBytes,
        null,
        null,
        List.of(),
        NO_SCHEMA,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        0,
        Long.MAX_VALUE,
        0);
  }

  /** Offsets that hold no record. */
  public static CompactedRange empty(
      LogRef log, long startOffset, long endOffset, int schemaVersion) {
    return new CompactedRange(
        log.partition(),
        log.logId(),
        startOffset,
        endOffset,
        0,
        null,
        null,
        List.of(),
        schemaVersion,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        0,
        Long.MAX_VALUE,
        0);
  }

  /** What stays of it if its other files are lost. Their offsets become gaps. */
  public CompactedRange keeping(Predicate<ParquetObject> isIntact) {
    boolean hasData = data != null && isIntact.test(data);
    boolean hasDeadLetters = deadLetters != null && isIntact.test(deadLetters);
    return new CompactedRange(
        partition,
        logId,
        startOffset,
        endOffset,
        payloadBytes,
        hasData ? data : null,
        hasDeadLetters ? deadLetters : null,
        hasData ? rowGroupCuts : List.of(),
        schemaVersion,
        minTimestamp,
        maxTimestamp,
        hasData || hasDeadLetters ? appendCount : 0,
        firstAppendMillis,
        hasData ? rawCount : 0);
  }
}
