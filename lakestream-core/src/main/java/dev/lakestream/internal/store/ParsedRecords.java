package dev.lakestream.internal.store;

import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.zip.CRC32C;

/**
 * Remembers what recent metadata records parsed to. Most reads are polls that find a record
 * unchanged, and checking a stream's costs far more than fetching it. It goes by the bytes alone,
 * so it cannot be stale.
 */
final class ParsedRecords {
  private static final AtomicReferenceArray<SoftReference<Parsed>> SLOTS =
      new AtomicReferenceArray<>(256);

  @SuppressWarnings("ArrayRecordComponent")
  private record Parsed(byte[] bytes, Record value) {}

  private ParsedRecords() {}

  static <T extends Record> T recall(byte[] bytes, Class<T> type, Supplier<T> parse) {
    CRC32C hash = new CRC32C();
    hash.update(bytes);
    int slot = (int) (hash.getValue() % SLOTS.length());
    SoftReference<Parsed> held = SLOTS.get(slot);
    Parsed known = held == null ? null : held.get();
    if (known != null && type.isInstance(known.value()) && Arrays.equals(known.bytes(), bytes)) {
      return type.cast(known.value());
    }
    T value = parse.get();
    SLOTS.set(slot, new SoftReference<>(new Parsed(bytes.clone(), value)));
    return value;
  }
}
