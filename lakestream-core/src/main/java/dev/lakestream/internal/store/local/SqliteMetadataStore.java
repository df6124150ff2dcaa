package dev.lakestream.internal.store.local;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.local.SqliteConnection.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Metadata in one SQLite file, which any number of processes of one machine may share. */
public final class SqliteMetadataStore implements MetadataStore {
  private static final int SCHEMA_VERSION = 1;

  // Siblings are adjacent in the primary key, so each look-up is one seek. SQLite compares text
  // by its UTF-8 bytes.
  private static final List<String> SCHEMA =
      List.of(
          """
          CREATE TABLE records (
            shard TEXT NOT NULL, parent TEXT NOT NULL, name TEXT NOT NULL,
            version INTEGER NOT NULL, created_millis INTEGER NOT NULL, value BLOB NOT NULL,
            PRIMARY KEY (shard, parent, name)) WITHOUT ROWID
          """,
          "CREATE TABLE versions (latest INTEGER NOT NULL)",
          "INSERT INTO versions VALUES (-1)",
          "PRAGMA user_version = " + SCHEMA_VERSION);

  private static final String SIBLINGS = " FROM records WHERE shard = ? AND parent = ? AND ";
  private static final String RANGE = "name >= ? AND name < ?";

  private final Path file;
  private final InstantSource clock;
  private final SqliteConnection writer;
  private final GroupCommit writes;
  // Its own connection, so that a read never waits for a write's sync.
  private final SqliteConnection reader;

  /** Creates the file and its folder if they are missing. */
  public SqliteMetadataStore(Path file, InstantSource clock) {
    this.file = file.toAbsolutePath().normalize();
    this.clock = clock;
    try {
      Path folder = requireNonNull(this.file.getParent());
      new DurableFolders(folder).create(folder);
      writer = new SqliteConnection(this.file);
      writes = new GroupCommit(writer);
    } catch (IOException | SQLException e) {
      throw failure("open", e);
    }
    try {
      writer.useDurableWriteAheadLog();
      if (!hasSchema()) {
        writer.inWriteTransaction(this::createSchema);
      }
      reader = new SqliteConnection(this.file);
    } catch (IOException | SQLException | RuntimeException e) {
      LakestreamException failure = e instanceof LakestreamException own ? own : failure("open", e);
      try {
        writer.close();
      } catch (SQLException closing) {
        failure.addSuppressed(closing);
      }
      throw failure;
    }
  }

  @Override
  public Optional<Entry> get(Key key) {
    return first(read(key, "name = ?", key.name()));
  }

  @Override
  public Optional<Entry> floor(Key key) {
    return first(read(key, "name <= ? ORDER BY name DESC LIMIT 1", key.name()));
  }

  @Override
  public Optional<Entry> higher(Key key) {
    return first(read(key, "name > ? ORDER BY name LIMIT 1", key.name()));
  }

  @Override
  public List<Entry> scan(Key from, Key until, int limit) {
    from.requireSibling(until);
    if (limit < 0) {
      throw new IllegalArgumentException("The limit of a scan is negative: " + limit);
    }
    return read(from, RANGE + " ORDER BY name LIMIT ?", from.name(), until.name(), limit);
  }

  @Override
  public Entry put(Key key, byte[] value) {
    return write(key, () -> store(key, value));
  }

  @Override
  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
    return write(
        key,
        () -> {
          Optional<Entry> current = first(select(writer, key, "name = ?", key.name()));
          boolean expected = current.map(Entry::version).orElse(ABSENT) == expectedVersion;
          return expected ? Optional.of(store(key, value)) : Optional.empty();
        });
  }

  @Override
  public Entry append(Key prefix, byte[] value, long... deltas) {
    SequenceKeys.requireValid(prefix, deltas);
    // As 20 digits, every long starts with a 0.
    String from = prefix.name() + "-0";
    String until = prefix.name() + "-1";
    return write(
        prefix,
        () -> {
          List<Entry> last =
              select(writer, prefix, RANGE + " ORDER BY name DESC LIMIT 1", from, until);
          Key highest = last.isEmpty() ? null : last.get(0).key();
          return store(SequenceKeys.next(prefix, highest, deltas), value);
        });
  }

  @Override
  public void delete(Key key) {
    remove(key, "name = ?", key.name());
  }

  @Override
  public boolean deleteIf(Key key, long expectedVersion) {
    return remove(key, "name = ? AND version = ?", key.name(), expectedVersion) > 0;
  }

  @Override
  public void deleteRange(Key from, Key until) {
    from.requireSibling(until);
    remove(from, RANGE, from.name(), until.name());
  }

  @Override
  public void close() {
    try (writer) {
      reader.close();
    } catch (SQLException e) {
      throw failure("close", e);
    }
  }

  private boolean hasSchema() throws SQLException {
    int version = writer.query("PRAGMA user_version", row -> row.getInt(1)).get(0);
    if (version > SCHEMA_VERSION) {
      throw INVALID.error(
          "Metadata file %s has schema version %d, but this release reads only version %d."
              + " Upgrade Lakestream.",
          file, version, SCHEMA_VERSION);
    }
    return version == SCHEMA_VERSION;
  }

  /** Returns false if another process was first. */
  private boolean createSchema() throws SQLException {
    if (hasSchema()) {
      return false;
    }
    for (String statement : SCHEMA) {
      writer.update(statement);
    }
    return true;
  }

  private Entry store(Key key, byte[] value) throws SQLException {
    String nextVersion = "UPDATE versions SET latest = latest + 1 RETURNING latest";
    long version = writer.query(nextVersion, row -> row.getLong(1)).get(0);
    String upsert =
        """
        INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET version = excluded.version, value = excluded.value
        RETURNING created_millis
        """;
    Object[] columns = parameters(key, key.name(), version, clock.millis(), value);
    long created = writer.query(upsert, row -> row.getLong(1), columns).get(0);
    return new Entry(key, value, version, created);
  }

  private int remove(Key sibling, String condition, Object... values) {
    return write(
        sibling, () -> writer.update("DELETE" + SIBLINGS + condition, parameters(sibling, values)));
  }

  private <T> T write(Key key, Work<T> work) {
    try {
      return writes.run(work);
    } catch (SQLException e) {
      throw failure("write " + key.path() + " to", e);
    }
  }

  private List<Entry> read(Key sibling, String condition, Object... values) {
    try {
      return select(reader, sibling, condition, values);
    } catch (SQLException e) {
      throw failure("read " + sibling.path() + " from", e);
    }
  }

  private static List<Entry> select(
      SqliteConnection connection, Key sibling, String condition, Object... values)
      throws SQLException {
    String parent = sibling.parent();
    return connection.query(
        "SELECT name, value, version, created_millis" + SIBLINGS + condition,
        row -> {
          Key key = new Key(parent + row.getString(1), sibling.partitionKey());
          return new Entry(key, row.getBytes(2), row.getLong(3), row.getLong(4));
        },
        parameters(sibling, values));
  }

  /** The shard and parent of the key, then the values. */
  private static Object[] parameters(Key key, Object... values) {
    return Stream.concat(Stream.of(shard(key), key.parent()), Stream.of(values)).toArray();
  }

  /** A primary key cannot hold NULL; the mark tells an empty partition key from none. */
  private static String shard(Key key) {
    return key.partitionKey() == null ? "" : "#" + key.partitionKey();
  }

  private static Optional<Entry> first(List<Entry> entries) {
    return entries.stream().findFirst();
  }

  private LakestreamException failure(String action, Exception cause) {
    boolean damaged = cause instanceof SQLException sql && SqliteConnection.meansDamage(sql);
    return (damaged ? CORRUPT : UNAVAILABLE)
        .error(cause, "Cannot %s metadata file %s: %s", action, file, cause);
  }
}
