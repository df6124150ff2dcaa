package dev.lakestream.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.testing.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes on one warehouse folder: two write to one partition while a third tails it. */
class SeveralProcessesTest {
  private static final StreamId STREAM = StreamId.parse("shared");
  private static final int RECORDS = 20_000;

  @Test
  @Timeout(180)
  void eachWritersOrderHoldsAndNothingIsMissing(@TempDir Path folder) throws Exception {
    String warehouse = folder.resolve("warehouse").toString();
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse))) {
      catalog.createStream(STREAM, "v STRING", Map.of("format", "raw", "partitions", "1"));
    }
    Path seen = folder.resolve("seen");
    List<Process> processes =
        List.of(
            JavaProcess.of(Tail.class, warehouse, seen.toString()).inheritIO().start(),
            JavaProcess.of(Write.class, warehouse, "a").inheritIO().start(),
            JavaProcess.of(Write.class, warehouse, "b").inheritIO().start());
    try {
      for (Process process : processes) {
        assertThat(process.waitFor()).isZero();
      }
    } finally {
      processes.forEach(Process::destroyForcibly);
    }

    List<String> lines = Files.readAllLines(seen);
    assertThat(lines).hasSize(2 * RECORDS);
    for (String writer : List.of("a", "b")) {
      assertThat(lines.stream().filter(line -> line.startsWith(writer)).toList())
          .isEqualTo(IntStream.range(0, RECORDS).mapToObj(i -> writer + i).toList());
    }
    assertThat(lines.indexOf("a0"))
        .as("the writers overlapped")
        .isLessThan(lines.indexOf("b" + (RECORDS - 1)));
    assertThat(lines.indexOf("b0"))
        .as("the writers overlapped")
        .isLessThan(lines.indexOf("a" + (RECORDS - 1)));
  }

  static final class Write {
    public static void main(String[] args) throws InterruptedException {
      try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", args[0]));
          StreamWriter writer = catalog.openWriter(STREAM)) {
        for (int i = 0; i < RECORDS; i++) {
          CompletableFuture<Position> unused =
              writer.write(Message.of((args[1] + i).getBytes(UTF_8)));
          if (i % 200 == 0) {
            writer.flush();
          }
          while (i == 0 && catalog.log(STREAM, 0).read(0, 2).size() < 2) {
            Thread.sleep(10);
          }
        }
      }
    }
  }

  static final class Tail {
    public static void main(String[] args) throws IOException {
      List<String> seen = new ArrayList<>();
      try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", args[0]));
          StreamReader reader = catalog.openReader(STREAM)) {
        while (seen.size() < 2 * RECORDS) {
          reader
              .poll(Duration.ofSeconds(1))
              .forEach(record -> seen.add(new String(record.value(), UTF_8)));
        }
      }
      Files.write(Path.of(args[1]), seen);
    }
  }
}
