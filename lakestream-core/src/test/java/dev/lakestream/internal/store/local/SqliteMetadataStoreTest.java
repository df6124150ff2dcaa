package dev.lakestream.internal.store.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStoreContract;
import dev.lakestream.testing.ManualClock;
import dev.lakestream.testing.Race;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteConfig;

class SqliteMetadataStoreTest extends MetadataStoreContract {
  private final ManualClock clock = new ManualClock();
  @TempDir Path folder;
  private Path file;

  @Override
  protected MetadataStore openEmptyStore() {
    file = folder.resolve("new 100%#/meta?journal_mode=off&.db");
    return new SqliteMetadataStore(file, clock);
  }

  @Test
  void keepsRecordsAndVersionsAcrossARestart() {
    store.put(KEY, bytes("kept"));
    long deleted = store.put(LOG, EMPTY).version();
    store.delete(LOG);
    store.close();
    assertThat(file).isNotEmptyFile();
    store = new SqliteMetadataStore(file, clock);
    assertThat(text(store.get(KEY).orElseThrow())).isEqualTo("kept");
    assertThat(store.put(LOG, EMPTY).version()).isGreaterThan(deleted);
  }

  @Test
  void stampsARecordWhenItIsCreated() {
    long created = clock.millis();
    store.put(KEY, EMPTY);
    clock.advance(Duration.ofSeconds(1));
    assertThat(store.put(KEY, EMPTY).createdMillis()).isEqualTo(created);
    store.delete(KEY);
    assertThat(store.put(KEY, EMPTY).createdMillis()).isEqualTo(created + 1000);
  }

  @Test
  void findsARecordOnlyUnderItsPartitionKey() {
    store.put(new Key("/p/a", ""), EMPTY);
    for (Key other : new Key[] {Key.of("/p/a"), new Key("/p/a", "other")}) {
      assertThat(store.get(other)).isEmpty();
      assertThat(store.floor(other)).isEmpty();
      store.delete(other);
    }
    assertThat(store.children("/p")).isEmpty();
    assertThat(store.get(new Key("/p/a", ""))).isPresent();
  }

  @Test
  void hasNeitherWatchesNorSessions() {
    assertThat(store.watch(LOG, () -> {})).isEmpty();
    assertThatThrownBy(() -> store.putEphemeral(KEY, EMPTY))
        .isInstanceOf(UnsupportedOperationException.class);
    assertThat(store.get(KEY)).isEmpty();
  }

  @Test
  void staysUsableAfterAWriteFailsInItsTransaction() {
    store.append(LOG, EMPTY, 1, 1);
    assertThatIllegalArgumentException().isThrownBy(() -> store.append(LOG, EMPTY, 1));
    assertThat(store.append(LOG, EMPTY, 1, 1).key()).isEqualTo(logKey(2, 2));
  }

  @Test
  void readsWhileAnotherThreadIsInAWrite() {
    AtomicReference<Boolean> visibleDuringWrite = new AtomicReference<>();
    // The store asks for the time in the middle of its write transaction.
    InstantSource readingClock =
        () -> {
          visibleDuringWrite.set(
              CompletableFuture.supplyAsync(() -> store.get(KEY).isPresent())
                  .orTimeout(1, TimeUnit.MINUTES)
                  .join());
          return clock.instant();
        };
    store.close();
    store = new SqliteMetadataStore(file, readingClock);
    store.put(KEY, EMPTY);
    assertThat(visibleDuringWrite).hasValue(false);
  }

  @Test
  void opensANewFileFromManyThreadsAtOnce() throws Exception {
    for (int round = 0; round < 10; round++) {
      Path fresh = folder.resolve(round + "/metadata.db");
      assertThat(Race.run(4, thread -> appendOnce(fresh)))
          .containsExactlyInAnyOrder(logKey(1, 1), logKey(2, 2), logKey(3, 3), logKey(4, 4));
    }
  }

  @Test
  void worksOnAnInterruptedThreadAndKeepsTheInterrupt() {
    Thread.currentThread().interrupt();
    try {
      assertThat(appendOnce(file)).isEqualTo(logKey(1, 1));
      assertThat(store.get(logKey(1, 1))).isPresent();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void refusesANewerSchema() throws Exception {
    try (SqliteConnection connection = new SqliteConnection(file)) {
      connection.update("PRAGMA user_version = 2");
    }
    assertThatThrownBy(() -> new SqliteMetadataStore(file, clock))
        .isInstanceOf(LakestreamException.class)
        .hasMessageContainingAll(file.toString(), "schema version 2", "Upgrade");
  }

  @Test
  void reportsAFileThatIsNotADatabaseAsCorrupt() throws Exception {
    Path text = Files.writeString(folder.resolve("notes.txt"), "not a database\n".repeat(100));
    assertThatThrownBy(() -> new SqliteMetadataStore(text, clock))
        .hasMessageContaining(text.toString())
        .hasFieldOrPropertyWithValue("kind", LakestreamException.Kind.CORRUPT);
  }

  @Test
  void refusesASecondCopyOfSqliteUntilTheFirstHasClosedTheFile() throws Exception {
    URL[] classPath = {location(SqliteMetadataStore.class), location(SQLiteConfig.class)};
    try (var loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
      var otherCopy =
          loader
              .loadClass(SqliteMetadataStore.class.getName())
              .getConstructor(Path.class, InstantSource.class);
      assertThatThrownBy(() -> otherCopy.newInstance(file, clock))
          .cause()
          .hasMessageContainingAll(file.toString(), "another class loader", "lib folder");
      store.close();
      ((AutoCloseable) otherCopy.newInstance(file, clock)).close();
    }
    assertThat(appendOnce(file)).isEqualTo(logKey(1, 1));
  }

  private static URL location(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }

  private Key appendOnce(Path path) {
    try (MetadataStore other = new SqliteMetadataStore(path, clock)) {
      return other.append(LOG, EMPTY, 1, 1).key();
    }
  }
}
