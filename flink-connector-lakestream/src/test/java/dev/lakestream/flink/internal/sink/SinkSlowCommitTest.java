package dev.lakestream.flink.internal.sink;

import static java.util.stream.LongStream.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A transaction is prepared, and then the metadata store takes no write until the test says so. */
class SinkSlowCommitTest extends SinkJobTest {
  private Connection writeLock;

  @BeforeEach
  void prepareAndLock() throws Exception {
    start(graph(checkpointed(), sink(null), 1, GatedIds.ENDLESS));
    emitUpTo(100);
    savepoint();
    writeLock = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("lake/metadata.db"));
    try (Statement statement = writeLock.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
    }
  }

  @AfterEach
  void unlock() throws Exception {
    writeLock.close();
  }

  @Test
  void theWriterGoesOnDuringACommit() throws Exception {
    checkpoint();
    await(() -> FaultySink.ACCEPTED_COMMITS.get() == 1);
    emitUpTo(200);
    await(() -> FaultySink.SERIALIZED.get() == 200);
    assertThat(visible()).isEmpty();

    unlock();
    stopWithSavepoint(false);
    assertVisible(range(0, 200));
  }

  @Test
  void noCheckpointForgetsATransactionBeforeItIsVisible() throws Exception {
    checkpoint();
    await(() -> FaultySink.ACCEPTED_COMMITS.get() == 1);
    assertWaitsForTheCommit(this::checkpoint);
  }

  @Test
  void aJobStopsOnlyAfterItsLastCommit() throws Exception {
    assertWaitsForTheCommit(() -> stopWithSavepoint(false));
  }

  private void assertWaitsForTheCommit(Callable<String> step) throws Exception {
    FutureTask<String> running = new FutureTask<>(step);
    new Thread(running).start();
    await(() -> FaultySink.ACCEPTED_COMMITS.get() == 1);
    assertThatThrownBy(() -> running.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
    unlock();
    running.get();
    assertVisible(range(0, 100));
  }
}
