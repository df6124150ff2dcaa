package dev.lakestream.internal.store.local;

import dev.lakestream.internal.store.local.SqliteConnection.Work;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Lets the writes that arrive during one transaction share the next, and so one sync. */
final class GroupCommit {
  private final SqliteConnection connection;
  private final Lock lock = new ReentrantLock();
  private final Condition groupEnded = lock.newCondition();
  private final List<Write<?>> waiting = new ArrayList<>();
  private boolean groupIsRunning;

  private static final class Write<T> {
    final Work<T> work;
    Optional<T> result = Optional.empty();
    boolean tried;
    boolean committed;

    Write(Work<T> work) {
      this.work = work;
    }

    void run() throws SQLException {
      result = Optional.of(work.run());
    }
  }

  GroupCommit(SqliteConnection connection) {
    this.connection = connection;
  }

  /** Returns when the work is durable. It may run on another caller's thread. */
  <T> T run(Work<T> work) throws SQLException {
    Write<T> own = new Write<>(work);
    List<Write<?>> group = awaitTurn(own);
    if (!group.isEmpty()) {
      commit(group);
    }
    // After a failure each tries alone, so that only the one at fault fails.
    return own.committed ? own.result.orElseThrow() : connection.inWriteTransaction(work);
  }

  /** The group that this caller must run. Empty if another has run its write. */
  private List<Write<?>> awaitTurn(Write<?> own) {
    lock.lock();
    try {
      waiting.add(own);
      while (groupIsRunning && !own.tried) {
        groupEnded.awaitUninterruptibly();
      }
      if (own.tried) {
        return List.of();
      }
      groupIsRunning = true;
      List<Write<?>> group = List.copyOf(waiting);
      waiting.clear();
      return group;
    } finally {
      lock.unlock();
    }
  }

  private void commit(List<Write<?>> group) throws SQLException {
    try {
      connection.inWriteTransaction(
          () -> {
            for (Write<?> write : group) {
              write.run();
            }
            return group;
          });
      group.forEach(write -> write.committed = true);
    } catch (SQLException | RuntimeException e) {
      // In a larger group, whoever caused it meets it again alone.
      if (group.size() == 1) {
        throw e;
      }
    } finally {
      lock.lock();
      try {
        group.forEach(write -> write.tried = true);
        groupIsRunning = false;
        groupEnded.signalAll();
      } finally {
        lock.unlock();
      }
    }
  }
}
