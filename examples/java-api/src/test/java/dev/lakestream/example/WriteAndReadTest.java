package dev.lakestream.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WriteAndReadTest {
  @Test
  void aSecondRunPrintsOnlyItsOwnReadings(@TempDir Path warehouse) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    WriteAndRead.run(warehouse.toString(), new PrintStream(OutputStream.nullOutputStream()));

    WriteAndRead.run(warehouse.toString(), new PrintStream(out, true, UTF_8));

    assertThat(out.toString(UTF_8).lines())
        .containsExactly("3: {\"celsius\":19}", "4: {\"celsius\":20}", "5: {\"celsius\":22}");
  }
}
