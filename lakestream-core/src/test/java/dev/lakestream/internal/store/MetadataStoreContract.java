package dev.lakestream.internal.store;

import static dev.lakestream.internal.store.MetadataStore.ABSENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.lakestream.internal.store.MetadataStore.Entry;
import dev.lakestream.testing.Race;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link MetadataStore} must do while nothing fails. */
public abstract class MetadataStoreContract {
  protected static final Key KEY = Key.of("/streams/orders");
  protected static final Key LOG = new Key("00000000000000000007", "7");
  protected static final byte[] EMPTY = {};

  protected MetadataStore store;

  /** Opens a store that holds no records. */
  protected abstract MetadataStore openEmptyStore() throws Exception;

  @BeforeEach
  protected final void openStore() throws Exception {
    store = openEmptyStore();
  }

  @AfterEach
  protected final void closeStore() {
    store.close();
  }

  @Test
  void returnsWhatWasPut() {
    assertThat(store.get(KEY)).isEmpty();
    for (Key key : List.of(KEY, LOG, inShard("/a/b"), Key.of("/it's %_\"; é"))) {
      for (byte[] value : List.of(EMPTY, new byte[] {0, -1, 0}, new byte[50_000])) {
        Entry written = store.put(key, value);
        assertThat(written.key()).isEqualTo(key);
        assertThat(written.value()).isEqualTo(value);
        assertThat(store.get(key).orElseThrow()).usingRecursiveComparison().isEqualTo(written);
      }
    }
  }

  @Test
  void neverRepeatsAVersionAndKeepsTheCreationTime() {
    Entry first = store.put(KEY, EMPTY);
    Entry second = store.put(KEY, EMPTY);
    store.delete(KEY);
    Entry third = store.put(KEY, EMPTY);
    assertThat(List.of(first.version(), second.version(), third.version(), ABSENT))
        .doesNotHaveDuplicates();
    assertThat(second.createdMillis()).isPositive().isEqualTo(first.createdMillis());
  }

  @Test
  void putsOnlyAtTheExpectedVersion() {
    long first = store.putIf(KEY, bytes("1"), ABSENT).orElseThrow().version();
    assertThat(store.putIf(KEY, bytes("exists"), ABSENT)).isEmpty();
    long second = store.putIf(KEY, bytes("2"), first).orElseThrow().version();
    assertThat(store.putIf(KEY, bytes("stale"), first)).isEmpty();
    assertThat(store.get(KEY).map(MetadataStoreContract::text)).hasValue("2");
    store.delete(KEY);
    assertThat(store.putIf(KEY, bytes("deleted"), second)).isEmpty();
    assertThat(store.get(KEY)).isEmpty();
  }

  @Test
  void deletesOnlyAtTheExpectedVersion() {
    long stale = store.put(KEY, EMPTY).version();
    long current = store.put(KEY, EMPTY).version();
    assertThat(store.deleteIf(KEY, stale)).isFalse();
    assertThat(store.deleteIf(KEY, ABSENT)).isFalse();
    assertThat(store.get(KEY)).isPresent();
    assertThat(store.deleteIf(KEY, current)).isTrue();
    assertThat(store.deleteIf(KEY, current)).isFalse();
    store.delete(KEY);
    assertThat(store.get(KEY)).isEmpty();
  }

  @Test
  void findsTheNearestSibling() {
    putAll("/p/b", "/p/d", "/o/z", "/q/a", "/p/c/child", "/p/e/child", "/p");
    assertThat(store.floor(inShard("/p/a"))).isEmpty();
    assertThat(store.floor(inShard("/p/b")).map(Entry::key)).hasValue(inShard("/p/b"));
    assertThat(store.floor(inShard("/p/cz")).map(Entry::key)).hasValue(inShard("/p/b"));
    assertThat(store.floor(inShard("/p/z")).map(Entry::key)).hasValue(inShard("/p/d"));
    assertThat(store.higher(inShard("/p/a")).map(Entry::key)).hasValue(inShard("/p/b"));
    assertThat(store.higher(inShard("/p/b")).map(MetadataStoreContract::text)).hasValue("/p/d");
    assertThat(store.higher(inShard("/p/d"))).isEmpty();
  }

  @Test
  void ordersSiblingsThatLieOnDifferentShards() {
    List<Key> siblings = IntStream.range(10, 30).mapToObj(i -> Key.of("/p/" + 2 * i)).toList();
    siblings.forEach(key -> store.put(key, EMPTY));
    // Depending on the order, strangers lie next to the siblings or far from them.
    for (int i = 0; i < 8; i++) {
      for (String stranger : List.of("z/", "/p/30/", "/o/", "/q/", "/")) {
        store.put(Key.of(stranger + i), EMPTY);
      }
    }
    assertThat(store.scan(Key.of("/p/"), Key.of("/p/z"), 5).stream().map(Entry::key))
        .isEqualTo(siblings.subList(0, 5));
    assertThat(store.floor(Key.of("/p/1"))).isEmpty();
    assertThat(store.floor(Key.of("/p/20")).map(Entry::key)).hasValue(Key.of("/p/20"));
    assertThat(store.floor(Key.of("/p/31")).map(Entry::key)).hasValue(Key.of("/p/30"));
    assertThat(store.higher(Key.of("/p/30")).map(Entry::key)).hasValue(Key.of("/p/32"));
    assertThat(store.higher(Key.of("/p/58"))).isEmpty();
    store.deleteRange(Key.of("/p/22"), Key.of("/p/58"));
    assertThat(store.children("/p")).extracting(e -> e.key().name()).containsExactly("20", "58");
    assertThat(store.children("/p/30")).hasSize(8);
  }

  @Test
  void takesBoundsInTheWrongOrderForAnEmptyRange() {
    putAll("a", "c");
    for (String until : List.of("", "a")) {
      assertThat(scan("b", until, 10)).isEmpty();
      store.deleteRange(inShard("b"), inShard(until));
    }
    assertThat(scan("", "z", 0)).isEmpty();
    assertThat(scan("", "z", 10)).containsExactly("a", "c");
  }

  @Test
  void givesRacingPutsOfOneKeyDistinctVersions() throws Exception {
    List<List<Long>> versions =
        Race.run(
            6, writer -> Stream.generate(() -> store.put(KEY, EMPTY).version()).limit(20).toList());
    assertThat(versions.stream().flatMap(List::stream))
        .doesNotHaveDuplicates()
        .allMatch(version -> version >= 0);
  }

  @Test
  void scansAHalfOpenRangeUpToTheLimit() {
    putAll("/p/d", "/p/b", "/p/a", "/p/c", "/p/b/child", "/q/b");
    assertThat(scan("/p/b", "/p/d", 10)).containsExactly("/p/b", "/p/c");
    assertThat(scan("/p/", "/p/z", 3)).containsExactly("/p/a", "/p/b", "/p/c");
    assertThat(scan("/p/b", "/p/b", 10)).isEmpty();
  }

  @Test
  void sortsSiblingsByUtf8Bytes() {
    // Java's own order would swap the last two.
    String[] sorted = {"/p/10", "/p/9", "/p/Z", "/p/a", "/p/a-", "/p/a0", "/p/xＡ", "/p/x😀"};
    putAll(sorted);
    assertThat(scan("/p/", "/p/z", 100)).containsExactly(sorted);
  }

  @Test
  void listsOnlyDirectChildren() {
    Stream.of("/p/c", "/p/a", "/p/b", "/p/a/child", "/p", "/pp/a")
        .forEach(path -> store.put(Key.of(path), EMPTY));
    assertThat(store.children("/p")).extracting(e -> e.key().name()).containsExactly("a", "b", "c");
    assertThat(store.children("/none")).isEmpty();
  }

  @Test
  void deletesAHalfOpenRangeOfSiblings() {
    putAll("/p/a", "/p/b", "/p/c", "/p/d", "/p/b/child", "/q/b");
    store.deleteRange(inShard("/p/b"), inShard("/p/d"));
    assertThat(scan("/p/", "/p/z", 10)).containsExactly("/p/a", "/p/d");
    assertThat(store.get(inShard("/p/b/child"))).isPresent();
    assertThat(store.get(inShard("/q/b"))).isPresent();
  }

  @Test
  void refusesBoundsThatAreNotSiblings() {
    Key from = Key.of("/p/a");
    for (Key until : new Key[] {Key.of("/q/z"), Key.of("/p/z/z"), new Key("/p/z", "other")}) {
      assertThatIllegalArgumentException().isThrownBy(() -> store.scan(from, until, 1));
      assertThatIllegalArgumentException().isThrownBy(() -> store.deleteRange(from, until));
    }
  }

  @Test
  void appendsByAddingDeltasToTheHighestKey() {
    assertThat(store.append(LOG, EMPTY, 3, 5_000_000_000L).key())
        .isEqualTo(logKey(3, 5_000_000_000L));
    Entry second = store.append(LOG, bytes("2"), 2, 0);
    assertThat(second.key()).isEqualTo(logKey(5, 5_000_000_000L));
    assertThat(store.get(second.key()).orElseThrow()).usingRecursiveComparison().isEqualTo(second);
  }

  @Test
  void countsFromWhicheverKeyIsHighestNow() {
    store.append(LOG, EMPTY, 1, 1);
    store.put(logKey(100, 200), EMPTY);
    assertThat(store.append(LOG, EMPTY, 1, 2).key()).isEqualTo(logKey(101, 202));
    store.deleteRange(logKey(100, 0), logKey(200, 0));
    assertThat(store.append(LOG, EMPTY, 1, 2).key()).isEqualTo(logKey(2, 3));
  }

  @Test
  void keepsSequencesApart() {
    store.append(new Key("00000000000000000006", "7"), EMPTY, 50, 50);
    store.append(new Key("00000000000000000008", "7"), EMPTY, 50, 50);
    assertThat(store.append(LOG, EMPTY, 1, 1).key()).isEqualTo(logKey(1, 1));
    store.append(inShard("/a-b/c-d"), EMPTY, 4);
    assertThat(store.append(inShard("/a-b/c-d"), EMPTY, 4).key())
        .isEqualTo(inShard("/a-b/c-d-00000000000000000008"));
  }

  @Test
  void refusesAnAppendWithoutAPartitionKeyOrAFirstDelta() {
    assertThatIllegalArgumentException().isThrownBy(() -> store.append(KEY, EMPTY, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> store.append(LOG, EMPTY, 0, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> store.append(LOG, EMPTY));
  }

  @Test
  void givesConcurrentAppendsAdjacentRanges() throws Exception {
    List<List<Entry>> byWriter =
        Race.run(
            6,
            writer ->
                IntStream.range(0, 20)
                    .mapToObj(i -> store.append(LOG, bytes(writer + ":" + i), 2, 10))
                    .toList());
    List<Entry> stored = store.scan(logKey(0, 0), logKey(Long.MAX_VALUE, 0), 1000);
    assertThat(stored.stream().map(Entry::key))
        .isEqualTo(IntStream.rangeClosed(1, 120).mapToObj(i -> logKey(2L * i, 10L * i)).toList());
    for (List<Entry> acknowledged : byWriter) {
      assertThat(acknowledged.stream().map(entry -> entry.key().path())).isSorted();
      for (Entry entry : acknowledged) {
        assertThat(store.get(entry.key()).orElseThrow().value()).isEqualTo(entry.value());
      }
    }
  }

  @Test
  void letsOneOfRacingConditionalPutsWin() throws Exception {
    long version = ABSENT;
    for (int round = 0; round < 10; round++) {
      long expected = version;
      List<Entry> winners =
          Race.run(6, writer -> store.putIf(KEY, bytes("writer " + writer), expected)).stream()
              .flatMap(Optional::stream)
              .toList();
      assertThat(winners).hasSize(1);
      assertThat(store.get(KEY).orElseThrow().value()).isEqualTo(winners.get(0).value());
      version = winners.get(0).version();
    }
  }

  @Test
  void letsOneOfRacingConditionalDeletesWin() throws Exception {
    long version = store.put(KEY, EMPTY).version();
    assertThat(Race.run(6, writer -> store.deleteIf(KEY, version))).containsOnlyOnce(true);
  }

  protected static Key logKey(long first, long second) {
    String path = String.format(Locale.ROOT, "%s-%020d-%020d", LOG.path(), first, second);
    return new Key(path, LOG.partitionKey());
  }

  protected static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  protected static String text(Entry entry) {
    return new String(entry.value(), UTF_8);
  }

  private static Key inShard(String path) {
    return new Key(path, "shard");
  }

  private void putAll(String... paths) {
    Stream.of(paths).forEach(path -> store.put(inShard(path), bytes(path)));
  }

  private List<String> scan(String from, String until, int limit) {
    List<Entry> found = store.scan(inShard(from), inShard(until), limit);
    found.forEach(entry -> assertThat(entry.key()).isEqualTo(inShard(text(entry))));
    return found.stream().map(entry -> entry.key().path()).toList();
  }
}
