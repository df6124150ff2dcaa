package dev.lakestream.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
  private final List<String> executed = new ArrayList<>();
  @TempDir private Path folder;

  @Test
  void aByteOrderMarkAndOtherLineEndsChangeNothing() throws IOException {
    run("\uFEFFSELECT 'é\r\nx'; -- c\r\r  SELECT 2\r\n".getBytes(UTF_8));

    assertThat(executed).containsExactly("SELECT 'é\nx'", "\n\n\n  SELECT 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "windows-1252"})
  void anotherEncodingIsRefused(String encoding) {
    assertThatThrownBy(() -> run("SELECT 'é'".getBytes(Charset.forName(encoding))))
        .hasMessageContainingAll("s.sql", "not UTF-8");
  }

  @Test
  void aMissingFileIsNamed() {
    assertThatThrownBy(() -> Script.read(folder.resolve("absent.sql"), Dialect.FLINK))
        .hasMessageContainingAll("absent.sql", "no such file");
  }

  @Test
  void aFailureStopsTheScriptAndIsDescribedWithItsLine() {
    Throwable failure = catchThrowable(() -> run("SELECT 1;\n\nFAIL;\nSELECT 2".getBytes(UTF_8)));

    assertThat(executed).hasSize(2);
    assertThat(new Causes(List.of(), message -> message).describe(failure))
        .isEqualTo(folder.resolve("s.sql") + ", line 3: No such thing. Try another.");
  }

  private void run(byte[] content) throws IOException {
    SqlSession recorder =
        new SqlSession() {
          @Override
          public void execute(String statement, ResultPrinter printer) {
            executed.add(statement);
            if (statement.contains("FAIL")) {
              throw new IllegalStateException(new IOException("No such thing.\n  Try another."));
            }
          }

          @Override
          public void close() {}
        };
    Script.read(Files.write(folder.resolve("s.sql"), content), Dialect.FLINK)
        .run(recorder, result -> {});
  }
}
