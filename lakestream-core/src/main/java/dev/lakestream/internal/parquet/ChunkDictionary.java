package dev.lakestream.internal.parquet;

import dev.lakestream.internal.codec.base.Words;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** The dictionary of one column chunk while it is written. It serves every type, by their bytes. */
final class ChunkDictionary {
  @SuppressWarnings("deprecation") // It is what the first version of pages has.
  static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

  private static final int MAX_BYTES = 1 << 20;

  /** Only values that were made to collide get this far. They then go without a dictionary. */
  private static final int MAX_PROBES = 200;

  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;
  private static final int FULL = -1;
  private static final int LEAST_SAMPLE = 1024;

  /** Values that repeat more rarely in a quarter of a page are nearly all distinct in the whole. */
  private static final int VALUES_PER_LEAST_REPEAT = 32;

  private final PrimitiveType type;
  private final PlainValues entries;

  /** An entry's id plus one, or zero. At most a quarter are taken. */
  private int[] slots = new int[64];

  private int[] starts = new int[slots.length / 4];
  private int[] lastPageOf = new int[starts.length];
  private int pages;

  // The entries that the pages so far use.
  private int usedCount;
  private int usedBytes;

  /** A page's values as ids, and their bounds. */
  record Ids(BytesInput bytes, Statistics<?> statistics) {}

  ChunkDictionary(PrimitiveType type) {
    this.type = type;
    this.entries = new PlainValues(type);
  }

  long bytesInMemory() {
    return entries.sizeInBytes() + (long) Integer.BYTES * (slots.length + 2 * starts.length);
  }

  /**
   * Returns null if the dictionary would grow too large, or saves nothing on the first page, or if
   * a quarter of that page passes with next to no repeat. It must then be given no more pages.
   */
  @Nullable Ids encode(PlainValues page) throws IOException {
    pages++;
    int[] ids = new int[page.count()];
    int sample = pages == 1 ? Math.max(LEAST_SAMPLE, ids.length / 4) : ids.length;
    int at = findIds(page, 0, ids, 0, Math.min(sample, ids.length));
    if (at != FULL && sample < ids.length) {
      boolean hopeless = sample - entries.count() < sample / VALUES_PER_LEAST_REPEAT;
      at = hopeless ? FULL : findIds(page, at, ids, sample, ids.length);
    }
    if (at == FULL) {
      return null;
    }
    BytesInput bytes = packed(ids);
    if (pages == 1 && bytes.size() + entries.sizeInBytes() >= page.sizeInBytes()) {
      return null;
    }
    usedCount = entries.count();
    usedBytes = entries.sizeInBytes();
    return new Ids(bytes, (pages == 1 ? entries : distinct(ids)).statistics());
  }

  /** Returns where the next value starts, or {@link #FULL}. */
  private int findIds(PlainValues page, int start, int[] ids, int from, int until) {
    int at = start;
    for (int i = from; i < until; i++) {
      int length = page.lengthAt(at);
      ids[i] = idOf(page.array(), at, length);
      if (ids[i] == FULL) {
        return FULL;
      }
      at += length;
    }
    return at;
  }

  private PlainValues distinct(int[] ids) {
    PlainValues distinct = new PlainValues(type);
    for (int id : ids) {
      if (lastPageOf[id] != pages) {
        lastPageOf[id] = pages;
        distinct.addEncoded(entries.array(), starts[id], entries.lengthAt(starts[id]));
      }
    }
    return distinct;
  }

  /** Null if no page uses it. */
  @Nullable DictionaryPage toPage() {
    return usedCount == 0
        ? null
        : new DictionaryPage(BytesInput.from(entries.array(), 0, usedBytes), usedCount, ENCODING);
  }

  private BytesInput packed(int[] ids) throws IOException {
    RunsWriter runs = new RunsWriter(Math.max(0, entries.count() - 1));
    for (int id : ids) {
      runs.add(id, 1);
    }
    return BytesInput.concat(BytesInput.from(new byte[] {(byte) runs.bitWidth()}), runs.take());
  }

  private int idOf(byte[] data, int at, int length) {
    int slot = firstSlot(data, at, length);
    for (int probes = 0; slots[slot] != 0; probes++) {
      int id = slots[slot] - 1;
      // A byte string's length is among its first bytes, so no longer entry can match.
      if (Words.equal(entries.array(), starts[id], data, at, length)) {
        return id;
      } else if (probes == MAX_PROBES) {
        return FULL;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    return add(slot, data, at, length);
  }

  private int add(int slot, byte[] data, int at, int length) {
    if (length > MAX_BYTES - entries.sizeInBytes()) {
      return FULL;
    }
    int id = entries.count();
    slots[slot] = id + 1;
    starts[id] = entries.sizeInBytes();
    entries.addEncoded(data, at, length);
    if (entries.count() == starts.length) {
      grow();
    }
    return id;
  }

  private void grow() {
    slots = new int[4 * slots.length];
    for (int id = 0; id < starts.length; id++) {
      int slot = firstSlot(entries.array(), starts[id], entries.lengthAt(starts[id]));
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = id + 1;
    }
    starts = Arrays.copyOf(starts, 4 * starts.length);
    lastPageOf = Arrays.copyOf(lastPageOf, starts.length);
  }

  private int firstSlot(byte[] data, int at, int length) {
    long hash = Words.get(data, at, length) * GOLDEN_RATIO;
    for (int done = Long.BYTES; done < length; done += Long.BYTES) {
      hash = (Long.rotateLeft(hash, 29) ^ Words.get(data, at + done, length - done)) * GOLDEN_RATIO;
    }
    // Once more, or values with a common step, as timestamps have, could fall in a few slots.
    hash = (hash ^ (hash >>> 32)) * GOLDEN_RATIO;
    return (int) (hash >>> Long.numberOfLeadingZeros(slots.length - 1L));
  }
}
