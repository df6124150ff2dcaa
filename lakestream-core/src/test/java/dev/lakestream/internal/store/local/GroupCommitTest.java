package dev.lakestream.internal.store.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class GroupCommitTest {
  private SqliteConnection connection;
  private GroupCommit writes;

  @BeforeEach
  void createTable(@TempDir Path folder) throws Exception {
    connection = new SqliteConnection(folder.resolve("db"));
    connection.update("CREATE TABLE numbers (n INTEGER PRIMARY KEY)");
    writes = new GroupCommit(connection);
  }

  @AfterEach
  void close() throws SQLException {
    connection.close();
  }

  @Test
  void writesThatWaitedRunTogether() throws Exception {
    List<FutureTask<Thread>> inserts = insertBehindASlowWrite(1, 2, 3);

    assertThat(inserts.get(0).get()).isSameAs(inserts.get(1).get()).isSameAs(inserts.get(2).get());
    assertThat(numbers()).containsExactly(1, 2, 3);
  }

  @Test
  void aBadWriteFailsAlone() throws Exception {
    connection.update("INSERT INTO numbers VALUES (2)");
    List<FutureTask<Thread>> inserts = insertBehindASlowWrite(1, 2, 3);

    assertThatThrownBy(inserts.get(1)::get).hasCauseInstanceOf(SQLException.class);
    assertThat(inserts.get(0).get()).isNotSameAs(inserts.get(2).get());
    assertThat(numbers()).containsExactly(1, 2, 3);
  }

  /** Each result is the thread that ran the insert. */
  private List<FutureTask<Thread>> insertBehindASlowWrite(int... numbers) throws Exception {
    CompletableFuture<Integer> gate = new CompletableFuture<>();
    startAndAwaitWaiting(new FutureTask<>(() -> writes.run(gate::join)));
    List<FutureTask<Thread>> inserts = new ArrayList<>();
    for (int number : numbers) {
      inserts.add(new FutureTask<>(() -> writes.run(() -> insert(number))));
      startAndAwaitWaiting(inserts.get(inserts.size() - 1));
    }
    gate.complete(0);
    return inserts;
  }

  private Thread insert(int number) throws SQLException {
    connection.update("INSERT INTO numbers VALUES (?)", number);
    return Thread.currentThread();
  }

  private static void startAndAwaitWaiting(Runnable task) throws InterruptedException {
    Thread thread = new Thread(task);
    thread.start();
    while (thread.getState() != Thread.State.WAITING) {
      Thread.sleep(5);
    }
  }

  private List<Integer> numbers() throws SQLException {
    return connection.query("SELECT n FROM numbers ORDER BY n", row -> row.getInt(1));
  }
}
