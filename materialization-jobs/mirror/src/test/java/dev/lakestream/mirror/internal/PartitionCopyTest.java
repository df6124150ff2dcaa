package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.transaction.Receipt;
import dev.lakestream.testing.Mutations;
import dev.lakestream.testing.WarehouseTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds the translation of offsets to a plain map of every record. */
class PartitionCopyTest extends WarehouseTest {
  private final Random random = new Random(1);
  private final TreeMap<Long, Long> streamOffsets = new TreeMap<>();
  private StreamDescriptor stream;
  private OffsetPages pages;
  private PartitionCopy copy;
  private long streamEnd;

  @BeforeEach
  void begin() {
    stream = warehouse.create("s", "v INT", "partitions", "1", "table.formats", "none");
    pages = new OffsetPages(warehouse.storage(), stream.incarnation(), stream.log(0));
    copy = new PartitionCopy(pages, PartitionCopy.Place.at(5), List.of());
  }

  /** A gap comes before one in so many records in Kafka, and sections in the stream. */
  private void commit(int times, int gapEvery) {
    for (int commit = 0; commit < times; commit++) {
      List<Receipt.Span> spans = new ArrayList<>();
      for (int section = random.nextInt(4); section > 0; section--) {
        streamEnd += gap(gapEvery);
        spans.add(new Receipt.Span(streamEnd, 1 + random.nextInt(300)));
        for (int left = spans.get(spans.size() - 1).count(); left > 0; left--) {
          long offset = copy.nextToRead() + gap(gapEvery);
          copy.add(offset);
          streamOffsets.put(offset, streamEnd++);
        }
      }
      byte[] stored = Manifests.toBytes(copy.toPlace());
      copy =
          new PartitionCopy(pages, Manifests.parse(stored, PartitionCopy.Place.class, ""), spans);
    }
  }

  private long gap(int every) {
    return random.nextInt(every) == 0 ? 1 + random.nextInt(9) : 0;
  }

  private long expectedCursor(long kafkaOffset) {
    Map.Entry<Long, Long> read = streamOffsets.lowerEntry(kafkaOffset);
    return read == null ? 0 : read.getValue() + 1;
  }

  private List<ObjectStore.Listed> storedPages() {
    return warehouse.storage().objects().list("manifests/mirrors");
  }

  @Test
  void anyOffsetIsTranslatedAndAGapTakesFewBytes() {
    commit(40, 3);

    for (long offset = 0; offset <= copy.committedOffset(); offset += 1 + random.nextInt(60)) {
      assertThat(copy.fetchCursor(offset)).as("at %d", offset).isEqualTo(expectedCursor(offset));
    }
    assertThat(copy.fetchCursor(copy.committedOffset())).isEqualTo(streamEnd);
    assertThat(storedPages()).hasSizeGreaterThan(3);
    assertThat(storedPages().stream().mapToLong(ObjectStore.Listed::size).sum())
        .isLessThan(2L * streamOffsets.size() / 3);
  }

  @Test
  void aTopicWithoutGapsTakesOneRun() {
    commit(40, Integer.MAX_VALUE);

    assertThat(copy.toPlace().tail().counts()).containsExactly(streamEnd);
    assertThat(storedPages()).isEmpty();
  }

  @Test
  void pagesGoOnceTheStreamIsTrimmedPastThemOrDropped() {
    commit(40, 3);
    long start = streamEnd * 2 / 3;
    TrimMarks.hideBelow(warehouse.storage(), stream.log(0), start);
    commit(10, 3);

    assertThat(storedPages()).noneMatch(page -> page.key().endsWith("/0/0"));
    for (long offset = 0; offset <= copy.committedOffset(); offset += 1 + random.nextInt(200)) {
      long expected = expectedCursor(offset);
      assertThat(copy.fetchCursor(offset)).isIn(expected, expected < start ? 0 : expected);
    }

    Key origin = Key.of("/lakestream/mirrors/" + stream.incarnation());
    warehouse.storage().metadata().put(origin, new byte[1]);
    warehouse.sound().streams().drop(stream.id());
    warehouse.clock.advance(Cleaner.DEFAULT_GRACE);
    warehouse.sound().cleaner().clean(Cleaner.MIN_GRACE, () -> false);
    assertThat(storedPages()).isEmpty();
    assertThat(warehouse.storage().metadata().get(origin)).isEmpty();
  }

  @Test
  void aPageThatIsLostOrNewerIsAnErrorAndNoGuess() {
    commit(20, 3);
    String first = storedPages().get(0).key();
    long inFirst = streamOffsets.firstKey() + 1;

    warehouse
        .storage()
        .objects()
        .put(first, Mutations.gzip("{\"formatVersion\":2}".getBytes(UTF_8)));
    assertFails(INVALID, () -> copy.fetchCursor(inFirst), first, "Upgrade");
    warehouse.storage().objects().delete(first);
    assertFails(CORRUPT, () -> copy.fetchCursor(inFirst), first);
  }
}
