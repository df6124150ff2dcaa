package dev.lakestream.internal.write;

import dev.lakestream.api.Header;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.wal.BatchBuilder;
import dev.lakestream.internal.wal.Compression;
import dev.lakestream.internal.wal.WalEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers records into compressed batches until there are enough for a WAL object. */
final class ObjectBuffer {
  private static final int BATCH_BYTES = 512 << 10;
  static final int OBJECT_BYTES = 8 << 20;
  // Each section costs an index record, so an object with many of them grows larger.
  private static final int BYTES_PER_SECTION = 32 << 10;
  private static final int MAX_OBJECT_BYTES = 4 * OBJECT_BYTES;
  // With many partitions no batch fills, and this is what bounds memory.
  private static final int MAX_OPEN_BYTES = 16 << 20;
  private static final int MAX_REUSED_BYTES = 3 * BATCH_BYTES;
  // Growing a builder for each of many partitions anew costs more than filling it.
  private static final int MAX_SPARE_BYTES = 2 * MAX_OPEN_BYTES;
  private static final int SPARE_BUILDERS_AT_EASE = 8;

  private final StreamDescriptor stream;
  private final Compression compression;
  private final @Nullable PendingSection[] byPartition;
  private final List<PendingSection> sections = new ArrayList<>();
  private final Deque<BatchBuilder> spareBuilders = new ArrayDeque<>();
  private int compressedBytes;
  private int openBytes;
  private int spareBytes;
  private ByteBuilder scratch = new ByteBuilder(0);

  ObjectBuffer(StreamDescriptor stream) {
    this.stream = stream;
    this.compression = stream.option(StreamOptions.COMPRESSION);
    this.byPartition = new PendingSection[stream.partitionCount()];
  }

  /** Returns the section that now ends with the record. */
  PendingSection append(
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers) {
    PendingSection section = sectionOf(partition);
    BatchBuilder batch = section.openBatch;
    if (batch == null) {
      batch = spareBuilders.isEmpty() ? new BatchBuilder() : takeSpare();
      section.openBatch = batch;
    }
    int sizeBefore = batch.sizeInBytes();
    batch.append(timestampMillis, key, keyLength, value, valueLength, headers);
    openBytes += batch.sizeInBytes() - sizeBefore;
    section.recordCount++;
    if (batch.sizeInBytes() >= BATCH_BYTES) {
      finishBatch(section);
    } else if (openBytes >= MAX_OPEN_BYTES) {
      sections.forEach(this::finishBatch);
    }
    return section;
  }

  boolean isEmpty() {
    return sections.isEmpty();
  }

  boolean isFull() {
    return compressedBytes >= OBJECT_BYTES
        && compressedBytes
            >= Math.min((long) BYTES_PER_SECTION * sections.size(), MAX_OBJECT_BYTES);
  }

  /** Empties the buffer into finished sections. */
  List<PendingSection> seal() {
    boolean wasBusy = compressedBytes > 0;
    sections.forEach(this::finishBatch);
    while (!wasBusy && spareBuilders.size() > SPARE_BUILDERS_AT_EASE) {
      takeSpare();
    }
    return discard();
  }

  /**
   * Empties the buffer. Sections are in partition order, so that neighbours can be read together.
   */
  List<PendingSection> discard() {
    List<PendingSection> taken =
        sections.stream().sorted(Comparator.comparingInt(s -> s.log.partition())).toList();
    taken.forEach(section -> byPartition[section.log.partition()] = null);
    sections.clear();
    compressedBytes = 0;
    openBytes = 0;
    return taken;
  }

  private PendingSection sectionOf(int partition) {
    PendingSection section =
        partition >= 0 && partition < byPartition.length ? byPartition[partition] : null;
    if (section == null) {
      section = new PendingSection(stream.log(partition));
      byPartition[partition] = section;
      sections.add(section);
    }
    return section;
  }

  private void finishBatch(PendingSection section) {
    BatchBuilder batch = section.openBatch;
    if (batch == null) {
      return;
    }
    openBytes -= batch.sizeInBytes();
    WalEntry entry = batch.finish(compression, scratch);
    section.entries.add(entry);
    section.openBatch = null;
    compressedBytes += entry.payload().length;
    if (batch.capacity() > MAX_REUSED_BYTES) {
      // One large record must not pin its memory.
      scratch = new ByteBuilder(0);
    } else if (spareBytes + batch.capacity() <= MAX_SPARE_BYTES) {
      spareBuilders.push(batch);
      spareBytes += batch.capacity();
    }
  }

  private BatchBuilder takeSpare() {
    BatchBuilder spare = spareBuilders.pop();
    spareBytes -= spare.capacity();
    return spare;
  }
}
