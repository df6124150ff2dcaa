package dev.lakestream.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.ObjectStore.Upload;
import dev.lakestream.testing.Race;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link ObjectStore} must do. */
public abstract class ObjectStoreContract {
  protected ObjectStore store;

  /** Opens a store on a root that holds no objects. */
  protected abstract ObjectStore openEmptyStore() throws Exception;

  @BeforeEach
  protected final void openStore() throws Exception {
    store = openEmptyStore();
  }

  @AfterEach
  protected final void closeStore() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100_000})
  void returnsWhatWasPut(int size) {
    store.put("a/b/c", random(size));
    assertThat(store.get("a/b/c")).isEqualTo(random(size));
    assertThat(store.findSize("a/b/c")).hasValue(size);
  }

  @Test
  void joinsWritesOfAnySizeFromAReusedBuffer() {
    byte[] content = random(20 << 20);
    try (Upload upload = store.create("large")) {
      int position = 0;
      for (int size = 0; position < content.length; size = size * 2 + 1) {
        int length = Math.min(size, content.length - position);
        byte[] buffer = new byte[length + 2];
        System.arraycopy(content, position, buffer, 1, length);
        upload.write(buffer, 1, length);
        Arrays.fill(buffer, (byte) 0);
        position += length;
      }
      upload.commit();
    }
    assertThat(Arrays.mismatch(store.get("large"), content)).isEqualTo(-1);
  }

  @Test
  void listsTheFoldersDirectlyUnderOne() {
    for (String key : new String[] {"a/b/c/1", "a/b/2", "a/d/3", "a/4", "ab/e/5"}) {
      store.put(key, random(1));
    }
    assertThat(store.listFolders("a")).containsExactlyInAnyOrder("a/b", "a/d");
    assertThat(store.listFolders("a/d")).isEmpty();
    assertThat(store.listFolders("missing")).isEmpty();
  }

  @Test
  void hidesAnUploadUntilItsCommit() {
    try (Upload upload = store.create("a/b")) {
      upload.write(random(200_000), 0, 200_000);
      assertThat(store.findSize("a/b")).isEmpty();
      assertThat(keys("a")).isEmpty();
      upload.commit();
      assertThat(keys("a")).containsExactly("a/b");
    }
    assertThat(store.findSize("a/b")).hasValue(200_000);
  }

  @Test
  void replacesAnObjectOnlyOnCommit() {
    store.put("a/b", random(10));
    try (Upload discarded = store.create("a/b")) {
      discarded.write(random(20), 0, 20);
    }
    assertThat(store.get("a/b")).isEqualTo(random(10));
    store.put("a/b", random(5));
    assertThat(store.get("a/b")).isEqualTo(random(5));
    assertThat(keys("a")).containsExactly("a/b");
  }

  @ParameterizedTest
  @CsvSource({"0,100", "0,1", "99,1", "17,40", "5,0", "100,0"})
  void readsARange(int position, int length) {
    store.put("a", random(100));
    assertThat(store.get("a", position, length))
        .isEqualTo(Arrays.copyOfRange(random(100), position, position + length));
  }

  @ParameterizedTest
  @CsvSource({"0,101", "99,2", "100,1", "5000000000,1", "0,2147483647"})
  void reportsARangePastTheEndAsCorrupt(long position, int length) {
    store.put("a/short", random(100));
    assertFails(Kind.CORRUPT, "a/short", () -> store.get("a/short", position, length));
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal/missing", "missing/object", "wal"})
  void findsNoObjectAtAMissingKeyOrAFolder(String key) {
    store.put("wal/present", random(1));
    assertFails(Kind.NOT_FOUND, key, () -> store.get(key));
    assertFails(Kind.NOT_FOUND, key, () -> store.get(key, 0, 1));
    assertThat(store.findSize(key)).isEmpty();
    store.delete(key);
    assertThat(keys("wal")).containsExactly("wal/present");
  }

  @Test
  void listsAFolderAtAnyDepthAndNothingElse() {
    List.of("a/1", "a/b/c/2", "a/.hidden", "ab/3", "a.txt").forEach(k -> store.put(k, random(1)));
    assertThat(keys("a")).containsExactlyInAnyOrder("a/1", "a/b/c/2", "a/.hidden");
    assertThat(keys("a/b")).containsExactly("a/b/c/2");
    assertThat(keys("a.txt")).isEmpty();
    assertThat(keys("missing")).isEmpty();
  }

  @Test
  void listsSizeAndModificationTime() {
    store.put("a/b", random(7));
    Listed listed = store.list("a").get(0);
    Instant now = Instant.now();
    assertThat(listed.size()).isEqualTo(7);
    assertThat(Instant.ofEpochMilli(listed.modifiedMillis()))
        .isBetween(now.minus(1, ChronoUnit.HOURS), now.plus(1, ChronoUnit.HOURS));
  }

  @Test
  void deletesOneObject() {
    store.put("a/1", random(1));
    store.put("a/2", random(1));
    store.delete("a/1");
    assertThat(store.findSize("a/1")).isEmpty();
    assertThat(keys("a")).containsExactly("a/2");
  }

  @Test
  void takesKeysLiterally() {
    String key = "a/day=1 2/%41+#?&.parquet";
    store.put(key, key.getBytes(UTF_8));
    assertThat(store.get(key)).asString(UTF_8).isEqualTo(key);
    assertThat(keys("a/day=1 2")).containsExactly(key);
    assertThat(store.uri(key)).contains("://").endsWith("/" + key);
  }

  @Test
  void keepsEveryObjectOfWritersThatShareANewFolder() throws Exception {
    Race.run(8, writer -> putAndGet("new/deep/folder/" + writer, random(writer)));
    assertThat(store.list("new"))
        .extracting(listed -> (int) listed.size())
        .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7);
  }

  @Test
  void neverMixesRacingWritesOfOneKey() throws Exception {
    List<byte[]> contents = IntStream.range(0, 6).mapToObj(i -> random(200_000 + i)).toList();
    for (byte[] seen : Race.run(contents.size(), i -> putAndGet("a", contents.get(i)))) {
      assertThat(contents).anyMatch(content -> Arrays.equals(content, seen));
    }
  }

  @Test
  void createsAnObjectOnlyOnceAndKnowsItsOwnCopy() {
    assertThat(store.putIfAbsent("log/1", random(10))).isTrue();
    assertThat(store.putIfAbsent("log/1", random(20))).isFalse();
    assertThat(store.putIfAbsent("log/1", random(10))).isTrue();
    assertThat(store.get("log/1")).isEqualTo(random(10));
    assertThat(keys("")).containsExactly("log/1");

    store.delete("log/1");
    assertThat(store.putIfAbsent("log/1", random(20))).isTrue();
  }

  @Test
  void letsOneOfRacingCreatorsWin() throws Exception {
    for (int round = 0; round < 10; round++) {
      String key = "log/" + round;
      List<Boolean> won = Race.run(6, i -> store.putIfAbsent(key, random(50_000 + i)));
      assertThat(won).containsOnlyOnce(true);
      assertThat(store.get(key)).isEqualTo(random(50_000 + won.indexOf(true)));
    }
  }

  protected static void assertFails(Kind kind, String key, Runnable call) {
    assertThatExceptionOfType(LakestreamException.class)
        .isThrownBy(call::run)
        .withMessageContaining(key)
        .extracting(LakestreamException::kind)
        .isEqualTo(kind);
  }

  /** The same bytes for the same size. */
  protected static byte[] random(int size) {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    return content;
  }

  protected final List<String> keys(String folder) {
    return store.list(folder).stream().map(Listed::key).toList();
  }

  private byte[] putAndGet(String key, byte[] content) {
    store.put(key, content);
    return store.get(key);
  }
}
