package dev.lakestream.internal.store.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.ObjectStore.Upload;
import dev.lakestream.internal.store.ObjectStoreContract;
import dev.lakestream.testing.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalObjectStoreTest extends ObjectStoreContract {
  @TempDir Path folder;
  private Path root;

  @Override
  protected ObjectStore openEmptyStore() {
    root = folder.resolve("my data/100%");
    return new LocalObjectStore(root);
  }

  @Test
  void createsNothingBeforeTheFirstWrite() {
    assertThat(store.list("")).isEmpty();
    assertThat(store.findSize("a")).isEmpty();
    store.delete("a");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void removesEmptiedFoldersWithoutFailingAnUploadIntoThem() throws Exception {
    Race.run(
        3,
        thread -> {
          for (int i = 0; i < 100; i++) {
            store.put("a/b/c/" + thread, random(1));
            store.delete("a/b/c/" + thread);
          }
          return thread;
        });
    assertThat(root.resolve("a")).doesNotExist();
    assertThat(root).isDirectory();
  }

  @Test
  void givesUrisThatAreNotEncoded() {
    assertThat(store.uri("a b/c")).isEqualTo("file://" + folder + "/my data/100%/a b/c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../a", "a/../../b", "./a", "a//b", "a\0", ".uploads/a"})
  void refusesKeysThatAreNotPlainPathsUnderTheRoot(String key) {
    assertFails(Kind.INVALID, key, () -> store.create(key));
    assertFails(Kind.INVALID, key, () -> store.get(key));
    assertFails(Kind.INVALID, key, () -> store.get(key, 0, 1));
    assertFails(Kind.INVALID, key, () -> store.findSize(key));
    assertFails(Kind.INVALID, key, () -> store.list(key));
    assertFails(Kind.INVALID, key, () -> store.delete(key));
    assertFails(Kind.INVALID, key, () -> store.uri(key));
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void refusesAnAbsoluteKey() {
    String outside = folder.resolve("outside").toString();
    assertFails(Kind.INVALID, outside, () -> store.put(outside, random(1)));
  }

  @Test
  void reportsAnImpossibleRangeAsCorrupt() {
    store.put("wal", random(10));
    assertFails(Kind.CORRUPT, "wal", () -> store.get("wal", -1, 1));
    assertFails(Kind.CORRUPT, "wal", () -> store.get("wal", 0, -1));
    assertFails(Kind.CORRUPT, "wal", () -> store.get("wal", Long.MAX_VALUE, 1));
  }

  @Test
  void neverListsAStagedFileAndRemovesItOnClose() {
    try (Upload upload = store.create("a")) {
      upload.write(random(100_000), 0, 100_000);
      assertThat(root.resolve(".uploads")).isNotEmptyDirectory();
      assertThat(store.list("")).isEmpty();
    }
    assertThat(root.resolve(".uploads")).isEmptyDirectory();
  }

  @Test
  void endsAnUploadThatFailed() {
    store.put("taken/a", random(1));
    try (Upload upload = store.create("taken")) {
      assertFails(Kind.UNAVAILABLE, "taken", upload::commit);
      assertThatIllegalStateException().isThrownBy(upload::commit);
    }
    assertThat(root.resolve(".uploads")).isEmptyDirectory();
  }

  @Test
  void removesOnlyOldUploadsOfOtherWriters() throws IOException {
    try (Upload running = store.create("a");
        ObjectStore other = new LocalObjectStore(root)) {
      Path abandoned = Files.createFile(root.resolve(".uploads/abandoned"));
      Files.setLastModifiedTime(abandoned, FileTime.fromMillis(0));
      other.put("b", random(1));
      running.commit();
      assertThat(abandoned).doesNotExist();
    }
    assertThat(keys("")).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void listsThroughARootThatIsALink() throws IOException {
    store.put("a/b", random(1));
    Path link = Files.createSymbolicLink(folder.resolve("link"), root);
    try (ObjectStore linked = new LocalObjectStore(link)) {
      assertThat(linked.list("")).extracting(ObjectStore.Listed::key).containsExactly("a/b");
    }
  }

  @Test
  void worksOnAnInterruptedThreadAndKeepsTheInterrupt() {
    Thread.currentThread().interrupt();
    try {
      store.put("a/b", random(10));
      assertThat(store.get("a/b", 0, 10)).isEqualTo(random(10));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }
}
