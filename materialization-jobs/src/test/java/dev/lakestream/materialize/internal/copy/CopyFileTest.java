package dev.lakestream.materialize.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopyFileTest {
  @TempDir Path folder;

  private CopyFile read(String text, boolean attached) throws IOException {
    return CopyFile.read(Files.writeString(folder.resolve("copies"), text), attached);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "connection.ch.url=http://h:1\nconnection.ch.password=a\\b=#ü",
        "\uFEFF# Ours\r\n\r\n  connection.ch.url = http://h:1 \r\nconnection.ch.password = a\\b=#ü\r\n",
        "Connection.CH.URL: http://h:1\rCONNECTION.ch.Password\ta\\b=#ü\n\n"
      })
  void aFileAsUsersSaveItGivesTheSameConnection(String text) throws IOException {
    CopyFile file = read(text, false);
    assertThat(file.connection("ch")).isEqualTo(Map.of("url", "http://h:1", "password", "a\\b=#ü"));
    assertThat(file.hideSecrets("Refused a\\b=#ü")).isEqualTo("Refused ***");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "connection.a.user=u~hunter2|Its setting number 2 is neither",
        "'copy.c.target' = 'iceberg'|with no quotes",
        "connection.a.password=hunter2~connection.A.password=hunter2|sets 'connection.A.password' twice",
        "copy.c.mode=upsert|Set option 'copy.c.target'",
        "copy.c.streams=.*|Set 'copy.c.target'",
        "copy.c.target=iceberg~copy.c.streams=(|It must be a regular expression",
        "connection.a.warehouse=/a~connection.a.metadata=hunter2|Unknown option 'metadata' for connection a"
      })
  void aWrongLineIsNamedButNoSecret(String lines, String message) {
    assertThatThrownBy(() -> read(lines.replace('~', '\n'), true))
        .hasMessageContaining("--copies file " + folder)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void refusesWhatIsNoSuchFile() throws IOException {
    assertThatThrownBy(() -> read("copy.c.target=iceberg", false))
        .hasMessageContaining("only an attached cluster needs");
    assertThatThrownBy(() -> read("#".repeat(2 << 20), true))
        .hasMessageContaining("larger than 1 MiB");
    assertThatThrownBy(() -> CopyFile.read(folder.resolve("missing"), true))
        .hasMessageContaining("Check its path");
    Path wide = Files.writeString(folder.resolve("wide"), "copy.c.target=iceberg", UTF_16);
    assertThatThrownBy(() -> CopyFile.read(wide, true)).hasMessageContaining("not in UTF-8");
  }
}
