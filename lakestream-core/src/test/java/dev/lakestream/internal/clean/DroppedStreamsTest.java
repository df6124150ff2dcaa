package dev.lakestream.internal.clean;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.TrimMarks;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class DroppedStreamsTest extends CleanTest {
  @Test
  void onlyItsFencesAndTheDropStayAndItsSuccessorIsUntouched() {
    List<String> before = recordPaths();
    create("table.formats", "iceberg,delta");
    commitFiles(2);
    warehouse.write(stream, 0, "not json");
    commitFiles(1);
    write();
    prepare(100);
    new Cursors(warehouse.storage(), stream.log(0)).store("reader", 1);
    TrimMarks.raise(warehouse.storage(), stream.log(0), 1);
    materializer().applyRetention(stream);
    clean();
    StreamDescriptor dropped = stream;
    warehouse.sound().streams().drop(stream.id());
    create();
    written = 0;
    commitFiles(1);
    write();

    warehouse.clock.advance(GRACE.minusMinutes(1));
    clean();
    assertThat(keys(dropped.folder() + "/_data")).hasSize(3);
    settle();

    assertThat(keys("")).noneMatch(key -> key.contains(dropped.incarnation()));
    assertThat(keys("wal")).hasSize(1);
    materializer().compactAll(stream);
    assertStreamAndTableAreWhole();

    warehouse.sound().streams().drop(stream.id());
    settle();
    assertThat(recordPaths())
        .filteredOn(path -> !before.contains(path))
        .containsExactlyInAnyOrder(
            "/stream-id-generator",
            "/lakestream/dropped/" + dropped.incarnation(),
            "/lakestream/dropped/" + stream.incarnation(),
            "/stream-write-fences/" + dropped.log(0).logId(),
            "/stream-write-fences/" + stream.log(0).logId());
  }

  @Test
  void whatZombiesWriteAfterAPurgeIsPurgedAgain() {
    create("table.formats", "none");
    write();
    IndexRecord late = warehouse.indexRecords(stream, 0).get(0);
    List<CompactedRange> ranges = compact();
    warehouse.sound().streams().drop(stream.id());
    Cleaner running = warehouse.sound().cleaner();
    for (int day = 0; day < 3; day++) {
      warehouse.clock.advance(Duration.ofDays(1));
      assertThat(running.clean(GRACE, () -> false).failures()).isEmpty();
    }
    List<String> purged = recordPaths();

    warehouse
        .storage()
        .metadata()
        .append(IndexKey.sequence(stream.log(0).logId()), late.value().toBytes(), 1, 1);
    journal().commit(ranges);
    assertThat(recordPaths()).hasSize(purged.size() + 2);
    warehouse.clock.advance(Duration.ofDays(1));

    assertThat(running.clean(GRACE, () -> false).objects()).isOne();
    assertThat(recordPaths()).containsExactlyInAnyOrderElementsOf(purged);
  }

  @Test
  void aDropThatStoppedHalfwayIsFinished() {
    create("table.formats", "none");
    commitFiles(1);
    assertFails(
        LakestreamException.Kind.UNAVAILABLE,
        () -> without("_delta_log").streams().drop(stream.id()),
        "injected");
    settle();

    assertThat(keys("tables")).isEmpty();
    assertThat(recordPaths()).noneMatch(path -> path.startsWith("/lakestream/streams/"));
  }
}
