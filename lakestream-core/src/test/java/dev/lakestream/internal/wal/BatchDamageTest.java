package dev.lakestream.internal.wal;

import static dev.lakestream.internal.wal.Batches.around;
import static dev.lakestream.internal.wal.Batches.assertCorrupt;
import static dev.lakestream.internal.wal.Batches.body;
import static dev.lakestream.internal.wal.Batches.flip;
import static dev.lakestream.internal.wal.Batches.kafkas;
import static dev.lakestream.internal.wal.Batches.ours;
import static dev.lakestream.internal.wal.Batches.read;
import static dev.lakestream.internal.wal.Batches.sample;
import static dev.lakestream.internal.wal.Batches.withNewCrc;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import dev.lakestream.api.LakestreamException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BatchDamageTest {
  private static final int RECORDS = 3;

  static Stream<byte[]> batches() {
    return Stream.concat(
        Stream.of(Compression.values()).map(codec -> ours(sample(RECORDS), codec).payload()),
        Stream.of(CompressionType.values()).map(type -> kafkas(sample(RECORDS), type)));
  }

  @ParameterizedTest(name = "batch {index}")
  @MethodSource("batches")
  void everyTruncationIsReported(byte[] batch) {
    for (int length = 1; length < batch.length; length++) {
      BatchReader reader = new BatchReader(batch, 0, length, 0);
      assertCorrupt(reader::next, "a batch");
    }
  }

  @ParameterizedTest(name = "batch {index}")
  @MethodSource("batches")
  void everyBitFlipIsReportedWhenReadingOrSkipping(byte[] batch) {
    for (int bit = 0; bit < batch.length * 8; bit++) {
      BatchReader reader = new BatchReader(flip(batch, bit), 0, batch.length, 0);
      boolean inLeaderEpoch = bit / 8 >= 12 && bit / 8 < 16; // Unused, and outside the CRC.
      if (inLeaderEpoch) {
        assertThat(read(reader)).isEqualTo(sample(RECORDS));
      } else {
        assertCorrupt(reader::next, "a batch");
        assertCorrupt(() -> reader.skipTo(RECORDS), "a batch");
      }
    }
  }

  /** What a faulty writer could store: nonsense under a CRC that matches. */
  @ParameterizedTest(name = "batch {index}")
  @MethodSource("batches")
  void malformedContentFailsInNoOtherWay(byte[] batch) {
    for (int bit = 21 * 8; bit < batch.length * 8; bit++) {
      assertWholeOrCorrupt(withNewCrc(flip(batch, bit)));
    }
    byte[] body = body(batch);
    CompressionType type = CompressionType.forId(batch[22]);
    for (int length = 0; length < body.length; length++) {
      byte[] cut = around(Arrays.copyOf(body, length), type, RECORDS);
      assertCorrupt(() -> read(cut), "");
    }
  }

  private static void assertWholeOrCorrupt(byte[] batch) {
    try {
      assertThat(new BatchReader(batch, 0, batch.length, 0).next().size()).isEqualTo(RECORDS);
    } catch (LakestreamException e) {
      assertThat(e.kind()).isEqualTo(LakestreamException.Kind.CORRUPT);
    }
  }

  @Test
  void refusesBatchesThatALogMayNotHold() {
    var none = Batches.codec(CompressionType.NONE);
    SimpleRecord record = new SimpleRecord(1L, new byte[1]);
    var commit = new EndTransactionMarker(ControlRecordType.COMMIT, 0);
    assertRefused(MemoryRecords.withRecords((byte) 1, none, record), "magic 1");
    assertRefused(MemoryRecords.withRecords(5L, none, record), "base offset 5");
    assertRefused(
        MemoryRecords.withTransactionalRecords(none, 1L, (short) 0, 0, record), "transactional");
    assertRefused(MemoryRecords.withEndTransactionMarker(1L, (short) 0, commit), "control");
    assertRefused(
        MemoryRecords.withRecords(none, new SimpleRecord(Long.MAX_VALUE, new byte[1])),
        "timestamp");
  }

  private static void assertRefused(MemoryRecords batch, String cause) {
    assertCorrupt(() -> read(Utils.toArray(batch.buffer())), cause);
  }

  @Test
  void refusesAWrongRecordCount() {
    byte[] body = body(kafkas(sample(RECORDS), CompressionType.NONE));
    assertCorrupt(() -> read(around(body, CompressionType.NONE, 0)), "claims 0 records");
    assertCorrupt(() -> read(around(body, CompressionType.NONE, 2)), "after its last record");
    assertCorrupt(() -> read(around(body, CompressionType.NONE, 4)), "cut short");
    assertCorrupt(() -> read(around(body, CompressionType.NONE, 1 << 30)), "records in");
  }

  @Test
  void doesNotAllocateWhatAFrameMerelyClaims() {
    ByteBuffer lz4 = ByteBuffer.wrap(body(ours(sample(RECORDS), Compression.LZ4).payload()));
    lz4.order(ByteOrder.LITTLE_ENDIAN).putLong(6, 50 << 20);
    assertCorrupt(() -> read(around(lz4.array(), CompressionType.LZ4, 1)), "claims to hold");
    lz4.putLong(6, 1L << 40);
    assertCorrupt(() -> read(around(lz4.array(), CompressionType.LZ4, 1)), "limit");

    // A single segment of 200 MiB whose one block is empty.
    byte[] zstd = HexFormat.of().parseHex("28b52ffda00000800c010000");
    assertCorrupt(() -> read(around(zstd, CompressionType.ZSTD, 1)), "claims to hold");
    byte[] snappy = {-1, -1, -1, 0x7F, 0, 0};
    assertCorrupt(() -> read(around(snappy, CompressionType.SNAPPY, 1)), "malformed snappy");
  }

  @Test
  void stopsDecompressingAtTheLimit() throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    try (OutputStream out = new ZstdOutputStream(frame, 1)) {
      byte[] mebibyte = new byte[1 << 20];
      for (int i = 0; i < 300; i++) {
        out.write(mebibyte);
      }
    }
    assertCorrupt(() -> read(around(frame.toByteArray(), CompressionType.ZSTD, 1)), "limit");
  }
}
