package dev.lakestream.internal.store.local;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One durable connection to an SQLite file. Threads take turns on it. */
final class SqliteConnection implements AutoCloseable {
  private static final Duration BUSY_TIMEOUT = Duration.ofMinutes(2);
  private static final int BUSY_PAGES = 8192;

  interface Work<T> {
    T run() throws SQLException;
  }

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private interface Execution<T> {
    T run(PreparedStatement statement) throws SQLException;
  }

  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private final SqliteFileClaim claim;
  private final Connection connection;

  SqliteConnection(Path file) throws IOException, SQLException {
    claim = new SqliteFileClaim(file);
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout((int) BUSY_TIMEOUT.toMillis());
    config.setGetGeneratedKeys(false);
    // DriverManager would not see a driver in an engine's user class loader. A URI keeps a '?' in
    // the path from being read as the start of options.
    try {
      connection = config.createConnection("jdbc:sqlite:" + file.toUri());
    } catch (SQLException e) {
      claim.release();
      throw e;
    }
  }

  /** Lets readers run beside the writer, and makes each commit wait for the disk. */
  void useDurableWriteAheadLog() throws SQLException {
    long start = System.nanoTime();
    while (true) {
      try {
        String mode = query("PRAGMA journal_mode = WAL", row -> row.getString(1)).get(0);
        if (!mode.equals("wal")) {
          throw new SQLException("its file system does not support SQLite's write-ahead log");
        }
        update("PRAGMA synchronous = FULL");
        // Each log's end is a page of its own. Both defaults are too small for a thousand of them.
        update("PRAGMA cache_size = " + BUSY_PAGES);
        query("PRAGMA wal_autocheckpoint = " + BUSY_PAGES, row -> row.getInt(1));
        return;
      } catch (SQLException e) {
        // When two processes switch a new file at once, one fails without the busy timeout.
        if (e.getErrorCode() != SQLiteErrorCode.SQLITE_BUSY.code
            || System.nanoTime() - start > BUSY_TIMEOUT.toNanos()) {
          throw e;
        }
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(1_000_000, 20_000_000));
      }
    }
  }

  /** Runs the work while no other connection, of any process, can write. */
  synchronized <T> T inWriteTransaction(Work<T> work) throws SQLException {
    update("BEGIN IMMEDIATE");
    try {
      T result = work.run();
      update("COMMIT");
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      try {
        update("ROLLBACK");
      } catch (SQLException alreadyRolledBack) {
        e.addSuppressed(alreadyRolledBack);
      }
      throw e;
    }
  }

  synchronized <T> List<T> query(String sql, RowReader<T> reader, Object... parameters)
      throws SQLException {
    return execute(
        sql,
        parameters,
        statement -> {
          try (ResultSet rows = statement.executeQuery()) {
            List<T> result = new ArrayList<>();
            while (rows.next()) {
              result.add(reader.read(rows));
            }
            return result;
          }
        });
  }

  /** Returns the number of rows changed. */
  synchronized int update(String sql, Object... parameters) throws SQLException {
    return execute(sql, parameters, PreparedStatement::executeUpdate);
  }

  /** Keeps each statement, since compiling one costs more than running it. */
  private <T> T execute(String sql, Object[] parameters, Execution<T> execution)
      throws SQLException {
    PreparedStatement kept = statements.remove(sql);
    PreparedStatement statement = kept != null ? kept : connection.prepareStatement(sql);
    try {
      bind(statement, parameters);
      T result = execution.run(statement);
      statements.put(sql, statement);
      return result;
    } catch (SQLException | RuntimeException e) {
      // After some errors the driver cannot run it again.
      try (statement) {
        throw e;
      }
    }
  }

  @Override
  public synchronized void close() throws SQLException {
    statements.clear();
    connection.close();
    claim.release();
  }

  static boolean meansDamage(SQLException e) {
    return e.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
        || e.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code;
  }

  private static void bind(PreparedStatement statement, Object[] parameters) throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
  }
}
