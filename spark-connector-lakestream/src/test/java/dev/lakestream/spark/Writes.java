package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests of writes share. They check the outcome through the Java API, not a scan. */
final class Writes {
  private Writes() {}

  /** A streaming query over lines of text, which can be run again from its checkpoint. */
  record Query(Path folder) {
    void add(String... lines) throws IOException {
      Files.write(input().resolve(UUID.randomUUID() + ".txt"), List.of(lines));
    }

    Dataset<Row> lines() throws IOException {
      return SPARK.readStream().text(input().toString());
    }

    void runToTable(DataStreamWriter<Row> writer, String stream)
        throws TimeoutException, StreamingQueryException {
      once(writer).toTable("lake.default." + stream).awaitTermination();
    }

    void runRaw(DataStreamWriter<Row> writer) throws TimeoutException, StreamingQueryException {
      once(writer).format("lakestream").options(Lake.OPTIONS).start().awaitTermination();
    }

    /** As if the driver had died after the sink's commit, and before it noted that. */
    void forgetCommit(long epoch) throws IOException {
      Files.delete(folder.resolve("checkpoint/commits/" + epoch));
      Files.deleteIfExists(folder.resolve("checkpoint/commits/." + epoch + ".crc"));
    }

    private DataStreamWriter<Row> once(DataStreamWriter<Row> writer) {
      return writer
          .option("checkpointLocation", folder.resolve("checkpoint").toString())
          .trigger(Trigger.AvailableNow());
    }

    private Path input() throws IOException {
      return Files.createDirectories(folder.resolve("input"));
    }
  }

  static DataFrameWriter<Row> raw(String query) {
    return SPARK.sql(query).write().format("lakestream").options(Lake.OPTIONS);
  }

  /** Partition by partition. */
  static List<StreamRecord> records(String stream) {
    StreamId id = StreamId.parse(stream);
    return IntStream.range(0, Lake.STREAMS.loadStream(id).partitionCount())
        .boxed()
        .flatMap(partition -> Lake.STREAMS.log(id, partition).read(0, Integer.MAX_VALUE).stream())
        .toList();
  }

  static List<String> values(String stream) {
    return records(stream).stream().map(record -> text(record.value())).toList();
  }

  static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  static void assertNothingStaged(String stream) {
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(Lake.OPTIONS))) {
      StreamId id = StreamId.parse(stream);
      assertThat(new StagedWork(warehouse.storage(), warehouse.streams().load(id).ref()).list())
          .isEmpty();
      List<MetadataStore.Entry> leases =
          warehouse.storage().metadata().children("/lakestream/writes");
      assertThat(leases).isEmpty();
    }
  }

  /** Also checks that no Spark job ran. */
  static void assertRefusedEarly(ThrowingCallable write, String... phrases) {
    int jobs = SPARK.sparkContext().dagScheduler().numTotalJobs();
    assertThat(catchThrowable(write))
        .hasMessageContainingAll(phrases)
        .hasMessageNotContaining(Lake.SECRET);
    assertThat(SPARK.sparkContext().dagScheduler().numTotalJobs()).isEqualTo(jobs);
  }
}
