package dev.lakestream.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lakestream.api.Header;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.vector.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Makes and reads batches with our code and with Kafka's, whose records are the common form. */
final class Batches {
  private Batches() {}

  static Arbitrary<List<SimpleRecord>> records() {
    // Sizes on both sides of a varint's and an LZ4 block's bounds; random bytes do not compress.
    Arbitrary<byte[]> small = bytes(Arbitraries.integers().between(0, 140)).injectNull(0.2);
    Arbitrary<byte[]> large = bytes(Arbitraries.integers().between(60_000, 140_000));
    Arbitrary<RecordHeader> header =
        Combinators.combine(Arbitraries.of("", "id", "clé", "😀"), small).as(RecordHeader::new);
    return Combinators.combine(
            Arbitraries.longs().between(0, Long.MAX_VALUE / 1000),
            small,
            Arbitraries.integers().between(0, 99).flatMap(n -> n == 57 ? large : small),
            header.list().ofMaxSize(3))
        .as(
            (time, key, value, headers) ->
                new SimpleRecord(time, key, value, headers.toArray(RecordHeader[]::new)))
        .list()
        .ofMinSize(1)
        .ofMaxSize(150);
  }

  private static Arbitrary<byte[]> bytes(Arbitrary<Integer> sizes) {
    return Combinators.combine(sizes, Arbitraries.of(1, 3, 256)).as(Batches::bytes);
  }

  static byte[] bytes(int size, int distinctValues) {
    Random random = new Random(size);
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i++) {
      bytes[i] = (byte) random.nextInt(distinctValues);
    }
    return bytes;
  }

  /** Small records, each with every part. */
  static List<SimpleRecord> sample(int count) {
    RecordHeader[] headers = {new RecordHeader("h", bytes(2, 256))};
    return IntStream.range(0, count)
        .mapToObj(i -> new SimpleRecord(1000L + i, bytes(i, 256), bytes(30 + i, 1), headers))
        .toList();
  }

  static WalEntry ours(List<SimpleRecord> records, Compression compression) {
    BatchBuilder builder = new BatchBuilder();
    records.forEach(record -> append(builder, record));
    return builder.finish(compression);
  }

  static void append(BatchBuilder builder, SimpleRecord record) {
    builder.append(
        record.timestamp(),
        withSlack(record.key()),
        record.key() == null ? 0 : record.key().remaining(),
        withSlack(record.value()),
        record.value() == null ? 0 : record.value().remaining(),
        Arrays.stream(record.headers()).map(h -> new Header(h.key(), h.value())).toList());
  }

  private static byte[] withSlack(ByteBuffer bytes) {
    return bytes == null ? null : Arrays.copyOf(Utils.toArray(bytes), bytes.remaining() + 3);
  }

  static byte[] kafkas(List<SimpleRecord> records, CompressionType type) {
    return Utils.toArray(
        MemoryRecords.withRecords(codec(type), records.toArray(SimpleRecord[]::new)).buffer());
  }

  static org.apache.kafka.common.compress.Compression codec(CompressionType type) {
    return org.apache.kafka.common.compress.Compression.of(type).build();
  }

  static List<SimpleRecord> read(byte[] data) {
    return read(new BatchReader(data, 0, data.length, 0));
  }

  /** Reads to the end, and checks that the offsets run on from the reader's next one. */
  static List<SimpleRecord> read(BatchReader reader) {
    long offset = reader.nextOffset();
    List<SimpleRecord> records = new ArrayList<>();
    for (RecordBatch batch = reader.next(); batch != null; batch = reader.next()) {
      for (int row = 0; row < batch.size(); row++) {
        RecordHeader[] headers =
            batch.copyHeaders(row).stream()
                .map(header -> new RecordHeader(header.key(), header.value()))
                .toArray(RecordHeader[]::new);
        assertThat(batch.offsets().get(row)).isEqualTo(offset++);
        assertThat(batch.headers().isNull(row)).isEqualTo(headers.length == 0);
        records.add(
            new SimpleRecord(
                batch.timestampMillis(row),
                batch.keys().copyOrNull(row),
                batch.values().copyOrNull(row),
                headers));
      }
      assertThat(reader.nextOffset()).isEqualTo(offset);
    }
    return records;
  }

  /** A batch with a sound header and CRC around any bytes. */
  static byte[] around(byte[] body, CompressionType type, int recordCount) {
    byte[] batch = new byte[BatchHeader.BYTES + body.length];
    System.arraycopy(body, 0, batch, BatchHeader.BYTES, body.length);
    new BatchHeader(batch.length, type.id, 1000, 1000, recordCount).writeTo(batch);
    return batch;
  }

  static byte[] body(byte[] batch) {
    return Arrays.copyOfRange(batch, BatchHeader.BYTES, batch.length);
  }

  /** Makes the CRC agree with a batch that was changed. */
  static byte[] withNewCrc(byte[] batch) {
    CRC32C crc = new CRC32C();
    crc.update(batch, 21, batch.length - 21);
    return ByteBuffer.wrap(batch).putInt(17, (int) crc.getValue()).array();
  }

  static byte[] flip(byte[] bytes, int bit) {
    byte[] flipped = bytes.clone();
    flipped[bit / 8] ^= (byte) (1 << (bit % 8));
    return flipped;
  }

  static void assertCorrupt(ThrowingCallable call, String cause) {
    assertThatExceptionOfType(LakestreamException.class)
        .isThrownBy(call)
        .withMessageContaining(cause)
        .returns(LakestreamException.Kind.CORRUPT, LakestreamException::kind);
  }
}
