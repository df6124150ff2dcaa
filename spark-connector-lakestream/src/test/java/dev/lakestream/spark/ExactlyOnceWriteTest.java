package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static dev.lakestream.spark.Lake.assertRefused;
import static dev.lakestream.spark.Lake.sql;
import static dev.lakestream.spark.Writes.assertNothingStaged;
import static dev.lakestream.spark.Writes.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.Transactions;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfoImpl;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import scala.reflect.ClassTag;

@Timeout(300)
class ExactlyOnceWriteTest {
  private static final AtomicInteger FAILED_ATTEMPTS = new AtomicInteger();

  @BeforeAll
  static void registerAFunctionThatFailsATasksFirstAttempt() {
    UDF2<Long, Integer, Long> failOnceAt =
        (id, fatal) -> {
          if (id == fatal.longValue() && TaskContext.get().attemptNumber() == 0) {
            FAILED_ATTEMPTS.incrementAndGet();
            throw new IllegalStateException("injected");
          }
          return id;
        };
    SPARK.udf().register("fail_once_at", failOnceAt, DataTypes.LongType);
  }

  private static String[] ids(int... ids) {
    return Arrays.stream(ids).mapToObj(id -> "{\"id\":" + id + "}").toArray(String[]::new);
  }

  @Test
  void aBatchTaskThatFailsHalfwayIsRetriedWithoutDuplicates() {
    Lake.create("x_retry", "id BIGINT, padding STRING", 2);
    FAILED_ATTEMPTS.set(0);

    // The first attempt gets far enough to upload an object.
    sql(
        "INSERT INTO lake.default.x_retry SELECT fail_once_at(id, 190), repeat('x', 100000) FROM range(0, 400, 1, 2)");

    assertThat(FAILED_ATTEMPTS).hasValue(1);
    assertThat(sql("SELECT count(*), count(DISTINCT id) FROM lake.default.x_retry"))
        .containsExactly("400,400");
    assertNothingStaged("x_retry");
    sql("DROP TABLE lake.default.x_retry");
  }

  @Test
  void aRetriedTaskAndAReplayedEpochOfAStreamingQueryAddNothingTwice(@TempDir Path folder)
      throws Exception {
    Lake.create("x_replay", "id BIGINT", 1);
    Writes.Query query = new Writes.Query(folder);
    Dataset<Row> rows = query.lines().selectExpr("fail_once_at(bigint(value), 2) AS id");
    FAILED_ATTEMPTS.set(0);
    query.add("1", "2", "3");
    query.runToTable(rows.writeStream(), "x_replay");
    assertThat(values("x_replay")).containsExactly(ids(1, 2, 3));

    query.forgetCommit(0);
    query.add("4");
    query.runToTable(rows.writeStream(), "x_replay");

    assertThat(FAILED_ATTEMPTS).as("one in each run of the first epoch").hasValue(2);
    assertThat(values("x_replay")).containsExactly(ids(1, 2, 3, 4));
    assertNothingStaged("x_replay");
  }

  @Test
  void anEpochDecidedByALostDriverIsPublishedOnceEvenIfItsReplayGoesElsewhere(@TempDir Path folder)
      throws Exception {
    Lake.create("x_first", "id BIGINT", 1);
    Lake.create("x_second", "id BIGINT", 1);
    Writes.Query query = new Writes.Query(folder);
    query.add("a", "b");
    Dataset<Row> toFirst = query.lines().selectExpr("value", "'x_first' AS topic");
    whileTheIndexIsDown(
        () ->
            assertThatThrownBy(() -> query.runRaw(toFirst.writeStream()))
                .hasMessageContaining("is committed, but not all of it is visible"));
    assertThat(values("x_first")).isEmpty();

    query.add("c");
    query.runRaw(query.lines().writeStream().option("topic", "x_second"));

    assertThat(values("x_first")).containsExactly("a", "b");
    assertThat(values("x_second")).containsExactly("c");
    assertNothingStaged("x_first");
    assertNothingStaged("x_second");
  }

  @Test
  void aBatchDecidedByALostDriverIsPublishedByUpkeep() throws SQLException {
    Lake.create("x_upkeep", "id BIGINT", 1);
    whileTheIndexIsDown(
        () -> assertRefused("INSERT INTO lake.default.x_upkeep VALUES (1), (2)", "is committed"));
    assertThat(values("x_upkeep")).isEmpty();

    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(Lake.OPTIONS))) {
      Storage now = warehouse.storage();
      Storage later =
          new Storage(
              now.objects(),
              now.metadata(),
              InstantSource.offset(now.clock(), Duration.ofMinutes(2)),
              now.ids(),
              now.executor(),
              now.sleeper());
      new Transactions(later, warehouse.streams())
          .finishAbandoned(warehouse.streams().load(StreamId.parse("x_upkeep")).ref());
    }

    assertThat(values("x_upkeep")).containsExactly(ids(1, 2));
    assertNothingStaged("x_upkeep");
  }

  @Test
  void aFailedBatchWriteLeavesNothingVisibleOrStaged() {
    Lake.create("x_failed", "id BIGINT", 2);

    // With two cores, the last of four tasks starts only after others have finished.
    assertRefused(
        "INSERT INTO lake.default.x_failed SELECT if(id < 7, id, raise_error('boom')) FROM range(0, 8, 1, 4)",
        "boom");

    assertThat(values("x_failed")).isEmpty();
    assertNothingStaged("x_failed");
  }

  @Test
  void aVersionOfAnApplicationCommitsOnceInEachStream() {
    Lake.create("x_app", "id BIGINT", 1);
    Lake.create("x_other", "id BIGINT", 1);
    String insert =
        "INSERT INTO lake.default.%s WITH ('txnAppId' = '%s', 'txnversion' = '%d') VALUES (%d)";

    sql(insert.formatted("x_app", "a/b", 5, 1));
    sql(insert.formatted("x_app", "a/b", 5, 2));
    Writes.raw("SELECT 'older' AS value")
        .option("topic", "x_app")
        .option("txnAppId", "a/b")
        .option("txnVersion", 4)
        .save();
    sql(insert.formatted("x_app", "a/b", 9, 3));
    sql(insert.formatted("x_app", "another", 0, 4));
    sql(insert.formatted("x_other", "a/b", 5, 5));

    assertThat(values("x_app")).containsExactly(ids(1, 3, 4));
    assertThat(values("x_other")).containsExactly(ids(5));
    assertNothingStaged("x_app");
  }

  /** A local master never speculates, so this plays the scheduler's part. */
  @Test
  void ofTwoAttemptsThatBothFinishOnlyTheOneThatSparkKeepsIsPublished() throws Exception {
    Lake.create("x_twice", "id BIGINT", 1);
    TableCatalog catalog = (TableCatalog) SPARK.sessionState().catalogManager().catalog("lake");
    BatchWrite write =
        ((SupportsWrite) catalog.loadTable(Identifier.of(new String[] {"default"}, "x_twice")))
            .newWriteBuilder(
                new LogicalWriteInfoImpl(
                    "query",
                    StructType.fromDDL("id BIGINT"),
                    CaseInsensitiveStringMap.empty(),
                    Optional.empty(),
                    Optional.empty()))
            .build()
            .toBatch();
    DataWriterFactory tasks = write.createBatchWriterFactory(() -> 1);

    try (DataWriter<InternalRow> first = tasks.createWriter(0, 1);
        DataWriter<InternalRow> second = tasks.createWriter(0, 2);
        DataWriter<InternalRow> straggler = tasks.createWriter(0, 3)) {
      List<DataWriter<InternalRow>> attempts = List.of(first, second, straggler);
      for (int attempt = 0; attempt < attempts.size(); attempt++) {
        attempts.get(attempt).write(new GenericInternalRow(new Object[] {(long) attempt}));
      }
      first.commit();
      write.commit(new WriterCommitMessage[] {throughKryo(second.commit())});
      straggler.commit();
    }

    assertThat(values("x_twice")).containsExactly(ids(1));
    assertNothingStaged("x_twice");
  }

  private static WriterCommitMessage throughKryo(WriterCommitMessage message) {
    SerializerInstance kryo = new KryoSerializer(new SparkConf()).newInstance();
    ClassTag<WriterCommitMessage> type = ClassTag.apply(WriterCommitMessage.class);
    return kryo.deserialize(kryo.serialize(message, type), type);
  }

  /** Lets a driver decide a commit, and keeps it from publishing any of it. */
  private static void whileTheIndexIsDown(Runnable action) throws SQLException {
    try (Connection store =
            DriverManager.getConnection("jdbc:sqlite:" + Lake.FOLDER.resolve("metadata.db"));
        Statement statement = store.createStatement()) {
      statement.execute(
          "CREATE TRIGGER down BEFORE INSERT ON records WHEN NEW.parent = '' BEGIN SELECT RAISE(ABORT, 'injected'); END");
      try {
        action.run();
      } finally {
        statement.execute("DROP TRIGGER down");
      }
    }
  }
}
