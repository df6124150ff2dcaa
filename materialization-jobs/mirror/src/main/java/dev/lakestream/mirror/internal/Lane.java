package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.KnownStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.LeasedWrite;
import dev.lakestream.internal.transaction.LeasedWriter;
import dev.lakestream.internal.transaction.Receipt;
import dev.lakestream.internal.transaction.StagedOutput;
import dev.lakestream.internal.transaction.WriteChain;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring partitions of a topic, which share objects and commit together. Their places are the
 * note of a {@link WriteChain}, so a commit counts only if it starts where the last one ended.
 */
final class Lane implements AutoCloseable {
  /** Part of the format, so that a lane is the same at any parallelism. */
  static final int PARTITIONS = 8;

  private final Storage storage;
  private final int number;
  private final Origin origin;
  private final WriteChain chain;
  private final Map<Integer, PartitionCopy> copies = new TreeMap<>();
  private StreamDescriptor stream;
  private int topicPartitions;
  private long lastEpoch;
  private @Nullable LeasedWrite write;
  private @Nullable LeasedWriter writer;

  private record Note(Map<Integer, PartitionCopy.Place> partitions) {}

  Lane(Warehouse warehouse, MirroredStreams.Pair pair, int number) {
    this.storage = warehouse.storage();
    this.number = number;
    this.origin = pair.origin();
    this.stream = pair.stream();
    this.chain = new WriteChain(storage, warehouse.streams(), stream.ref(), "mirror-" + number);
    reload();
  }

  /** Goes to where the warehouse stands. Nothing may be uncommitted. */
  void reload() {
    resumeFrom(chain.fetchLast().orElse(null));
  }

  /** Takes up the stream's newest columns and, if nothing is uncommitted, new partitions. */
  void update(StreamDescriptor newest, int partitions) {
    stream = newest;
    topicPartitions = Math.max(topicPartitions, partitions);
    addMissingCopies();
  }

  String topic() {
    return origin.topic();
  }

  StreamDescriptor stream() {
    return stream;
  }

  List<TopicPartition> partitions() {
    return IntStream.range(
            number * PARTITIONS, Math.min((number + 1) * PARTITIONS, topicPartitions))
        .mapToObj(partition -> new TopicPartition(topic(), partition))
        .toList();
  }

  /** Valid until the next commit. */
  PartitionCopy copyOf(int partition) {
    return requireNonNull(copies.get(partition));
  }

  boolean hasUncommitted() {
    return copies.values().stream().anyMatch(copy -> copy.nextToRead() > copy.committedOffset());
  }

  LeasedWriter writer() {
    if (writer == null) {
      writer = new LeasedWriter(storage, stream, write().ticket());
    }
    return writer;
  }

  private LeasedWrite write() {
    if (write == null) {
      write = chain.begin();
    }
    return write;
  }

  /** Afterwards it stands where the warehouse does: elsewhere, if another job came first. */
  void commit() {
    Map<Integer, PartitionCopy.Place> places = new TreeMap<>();
    copies.forEach((partition, copy) -> places.put(partition, copy.toPlace()));
    String note = Base64.getEncoder().encodeToString(Manifests.toBytes(new Note(places)));
    StagedOutput output =
        writer == null ? new StagedOutput(stream.ref(), Map.of()) : writer.finish();
    Receipt newest = chain.commit(write(), lastEpoch, output, note).orElse(null);
    write = null;
    close();
    resumeFrom(newest);
  }

  private void resumeFrom(@Nullable Receipt receipt) {
    lastEpoch = receipt == null ? WriteChain.NO_EPOCH : receipt.epoch();
    copies.clear();
    if (receipt != null) {
      parse(receipt.note())
          .partitions()
          .forEach(
              (partition, place) ->
                  addCopy(partition, place, receipt.spans().getOrDefault(partition, List.of())));
    }
    addMissingCopies();
  }

  private Note parse(String note) {
    String source = "the receipt of lane " + number + " of stream " + stream.id();
    try {
      return Manifests.parse(Base64.getDecoder().decode(note), Note.class, source);
    } catch (IllegalArgumentException e) {
      throw CORRUPT.error(e, "Cannot read %s: it is damaged. Restore it from a backup.", source);
    }
  }

  private void addMissingCopies() {
    for (TopicPartition source : partitions()) {
      int partition = source.partition();
      if (!copies.containsKey(partition)) {
        addCopy(partition, PartitionCopy.Place.at(origin.startOf(partition)), List.of());
      }
    }
  }

  private void addCopy(int partition, PartitionCopy.Place place, List<Receipt.Span> spans) {
    // Another job may know more partitions.
    stream = new KnownStreams(storage).withPartition(stream, partition);
    OffsetPages pages = new OffsetPages(storage, stream.incarnation(), stream.log(partition));
    copies.put(partition, new PartitionCopy(pages, place, spans));
  }

  /** Gives up what is not committed. */
  @Override
  public void close() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
    if (write != null) {
      write.abort(List::of);
      write = null;
    }
  }
}
