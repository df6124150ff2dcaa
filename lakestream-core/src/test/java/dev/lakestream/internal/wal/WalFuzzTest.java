package dev.lakestream.internal.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.PlainRecords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.common.record.internal.CompressionType;

/** These readers say only what is wrong. Their callers add the object's name. */
@PropertyDefaults(tries = 2, shrinking = ShrinkingMode.OFF)
class WalFuzzTest {
  private static Object read(byte[] batches) {
    BatchReader reader = new BatchReader(batches, 0, batches.length, 0);
    List<Object> records = new ArrayList<>();
    for (RecordBatch batch = reader.next(); batch != null; batch = reader.next()) {
      records.addAll(PlainRecords.of(batch));
    }
    return records;
  }

  private static Map<String, byte[]> batches(long seed) {
    var records = Batches.sample(1 + new Random(seed).nextInt(40));
    Map<String, byte[]> batches = new TreeMap<>();
    for (Compression codec : Compression.values()) {
      batches.put("our " + codec + " batch", Batches.ours(records, codec).payload());
    }
    for (CompressionType codec : CompressionType.values()) {
      batches.put("Kafka's " + codec + " batch", Batches.kafkas(records, codec));
    }
    return batches;
  }

  @Property(seed = "1")
  void aBatchIsAsWrittenOrRefused(@ForAll long seed) {
    batches(seed)
        .forEach(
            (name, batch) ->
                new Fuzz(name, seed, 100)
                    .naming("batch")
                    .guarded()
                    .run(batch, Mutations::inPlace, WalFuzzTest::read));
  }

  @Property(seed = "2")
  void aSoundCrcAroundAnyBytesDoesNoHarm(@ForAll long seed) {
    batches(seed)
        .forEach(
            (name, batch) ->
                new Fuzz(name + ", CRC repaired", seed, 300)
                    .naming("batch", "record", "LZ4", "zstd", "snappy")
                    .run(batch, WalFuzzTest::behindTheCrc, WalFuzzTest::read));
  }

  private static byte[] behindTheCrc(byte[] batch, Random random) {
    if (random.nextInt(4) == 0) {
      return Batches.withNewCrc(Mutations.inPlace(batch, random));
    }
    ByteBuffer header = ByteBuffer.wrap(batch);
    return Batches.around(
        Mutations.several(Batches.body(batch), random),
        CompressionType.forId(header.get(22)),
        random.nextInt(8) == 0 ? 1 << random.nextInt(31) : header.getInt(57));
  }

  @Property(seed = "3")
  void anObjectNeverGivesAnotherLogsEntries(@ForAll long seed) {
    Map<Long, List<WalEntry>> logs = new TreeMap<>();
    for (long log = 1; log <= 3; log++) {
      WalEntry entry = Batches.ours(Batches.sample((int) log), Compression.LZ4);
      logs.put(log, List.of(entry, entry));
    }
    byte[] object = WalObject.of(logs).bytes();
    int header = Integer.BYTES + ByteBuffer.wrap(object).getInt();
    new Fuzz("WAL object header", seed, 1000)
        .naming("WAL object", "batch")
        .guarded()
        .run(
            object,
            (valid, random) ->
                Mutations.splice(
                    valid, 0, header, Mutations.once(Arrays.copyOf(valid, header), random)),
            input -> {
              assertThat(WalObject.logIds(input)).hasSizeLessThan(header);
              return WalObject.locate(input, 2).stream()
                  .map(
                      entry ->
                          read(
                              Arrays.copyOfRange(
                                  input, entry.position(), entry.position() + entry.length())))
                  .toList();
            });
  }

  @Property(seed = "4")
  void indexKeysAndValuesAreReadOrRefused(@ForAll long seed) {
    new Fuzz("index key", seed, 500)
        .naming("index key")
        .run(
            new IndexKey(7, 1000, 50_000).toKey().path().getBytes(UTF_8),
            Mutations::several,
            input -> IndexKey.parse(Key.of(new String(input, UTF_8))).toKey());
    List<Integer> ends =
        IntStream.rangeClosed(1, 2 + new Random(seed).nextInt(300))
            .map(i -> 9 * i)
            .boxed()
            .toList();
    new Fuzz("index value", seed, 1000)
        .naming("index value")
        .run(
            new WalSection("a/b", true, 900, ends, 20, 900, -5, 1, 10, 20)
                .toIndexValue(3, 4)
                .toBytes(),
            Mutations::several,
            IndexValue::parse);
  }
}
