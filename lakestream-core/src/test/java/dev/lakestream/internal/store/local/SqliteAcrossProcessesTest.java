package dev.lakestream.internal.store.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStore.Entry;
import dev.lakestream.testing.JavaProcess;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteJDBCLoader;

class SqliteAcrossProcessesTest {
  private static final int PROCESSES = 4;
  private static final int APPENDS = 150;
  private static final Key LOG = new Key("log", "1");

  @Test
  void appendsToOneSequenceOfAFreshFileWithNoGapOrOverlap(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("new/metadata.db");
    List<String> acknowledged = runAppenders(file);

    try (MetadataStore store = new SqliteMetadataStore(file, InstantSource.system())) {
      List<Entry> stored = store.scan(LOG, new Key("log.", "1"), Integer.MAX_VALUE);
      assertThat(stored.stream().map(SqliteAcrossProcessesTest::describe))
          .hasSize(PROCESSES * APPENDS)
          .containsExactlyInAnyOrderElementsOf(acknowledged);
      assertThat(stored.stream().map(Entry::version)).doesNotHaveDuplicates();
      long end = 0;
      for (Entry entry : stored) {
        end += Long.parseLong(new String(entry.value(), UTF_8));
        assertThat(Long.parseLong(entry.key().path().substring("log-".length()))).isEqualTo(end);
      }
    }
  }

  private static List<String> runAppenders(Path file) throws Exception {
    List<Process> processes = new ArrayList<>();
    try {
      for (int delta = 1; delta <= PROCESSES; delta++) {
        processes.add(
            JavaProcess.of(Appender.class, file.toString(), Integer.toString(delta))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start());
      }
      for (Process process : processes) {
        assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("ready");
      }
      for (Process process : processes) {
        process.getOutputStream().close();
      }
      List<String> acknowledged = new ArrayList<>();
      for (Process process : processes) {
        process.inputReader(UTF_8).lines().forEach(acknowledged::add);
        assertThat(process.waitFor()).isZero();
      }
      return acknowledged;
    } finally {
      processes.forEach(Process::destroyForcibly);
    }
  }

  private static String describe(Entry entry) {
    return entry.key().path() + "=" + new String(entry.value(), UTF_8);
  }

  /** Opens the file when its input ends, so that all processes do at the same moment. */
  public static final class Appender {
    private Appender() {}

    public static void main(String[] args) throws Exception {
      SQLiteJDBCLoader.initialize();
      System.out.println("ready");
      System.in.readAllBytes();
      try (MetadataStore store =
          new SqliteMetadataStore(Path.of(args[0]), InstantSource.system())) {
        for (int i = 0; i < APPENDS; i++) {
          Entry entry = store.append(LOG, args[1].getBytes(UTF_8), Long.parseLong(args[1]));
          System.out.println(describe(entry));
        }
      }
    }
  }
}
