package dev.lakestream.internal.vector;

import dev.lakestream.api.Header;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Records of one partition as their producers wrote them, in offset order.
 *
 * @param timestamps microseconds since the epoch, in whole milliseconds
 * @param values null for a tombstone
 * @param headers of the type of {@link StreamColumns#HEADERS}; null where a record has none
 * @param logAppendTime whether a broker set the timestamps, as only an attached cluster's can
 */
public record RecordBatch(
    LongVector offsets,
    LongVector timestamps,
    BytesVector keys,
    BytesVector values,
    ListVector headers,
    boolean logAppendTime) {

  /** Records with their producers' timestamps. */
  public RecordBatch(
      LongVector offsets,
      LongVector timestamps,
      BytesVector keys,
      BytesVector values,
      ListVector headers) {
    this(offsets, timestamps, keys, values, headers, false);
  }

  /** A batch to append to. */
  public static RecordBatch empty(int capacity) {
    return new RecordBatch(
        new LongVector(capacity),
        new LongVector(capacity),
        new BytesVector(capacity),
        new BytesVector(capacity),
        (ListVector) ValueVector.of(StreamColumns.HEADERS.type(), capacity));
  }

  public int size() {
    return offsets.size();
  }

  public long timestampMillis(int row) {
    return timestamps.get(row) / 1000;
  }

  public List<Header> copyHeaders(int row) {
    int count = headers.length(row);
    if (count == 0) {
      return List.of();
    }
    StructVector pairs = (StructVector) headers.elements();
    BytesVector headerKeys = (BytesVector) pairs.field(0);
    BytesVector headerValues = (BytesVector) pairs.field(1);
    return IntStream.range(headers.start(row), headers.start(row) + count)
        .mapToObj(pair -> new Header(headerKeys.string(pair), headerValues.copyOrNull(pair)))
        .toList();
  }

  public void appendFrom(RecordBatch source, int row) {
    appendEnvelopeFrom(source, row);
    values.appendFrom(source.values, row);
  }

  /** Copies all of a record but its value, which the caller must append. */
  public void appendEnvelopeFrom(RecordBatch source, int row) {
    offsets.appendFrom(source.offsets, row);
    timestamps.appendFrom(source.timestamps, row);
    keys.appendFrom(source.keys, row);
    headers.appendFrom(source.headers, row);
  }

  /** The same vectors, as rows of {@link StreamColumns#DEAD_LETTER}. */
  public StructVector toDeadLetters(int partition, BytesVector reasons) {
    return StructVector.wrap(
        List.of(
            LongVector.repeating(partition, size()),
            offsets,
            timestamps,
            keys,
            headers,
            values,
            reasons),
        size());
  }

  /** The records whose offsets lie in [from, until). Copies only if some do not. */
  public RecordBatch slice(long from, long until) {
    if (size() == 0 || (offsets.get(0) >= from && offsets.get(size() - 1) < until)) {
      return this;
    }
    return select(
        IntStream.range(0, size())
            .filter(row -> offsets.get(row) >= from && offsets.get(row) < until)
            .toArray());
  }

  /** A copy of the records at these rows. */
  public RecordBatch select(int[] rows) {
    return new RecordBatch(
        (LongVector) offsets.select(rows),
        (LongVector) timestamps.select(rows),
        (BytesVector) keys.select(rows),
        (BytesVector) values.select(rows),
        (ListVector) headers.select(rows),
        logAppendTime);
  }
}
