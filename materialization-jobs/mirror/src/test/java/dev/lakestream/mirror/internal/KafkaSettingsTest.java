package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.testing.Failures.assertFails;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaSettingsTest {
  @TempDir Path folder;

  private static ClientProperties resolve(String... pairs) {
    return KafkaSettings.of("127.0.0.1:1", null, List.of(pairs)).resolve();
  }

  @Test
  void aFileFromWindowsGivesTheCleanResult() throws IOException {
    String text =
        "\uFEFFbootstrap.servers = a:1 \r\n\r\n# Zoë's\r\nclient.id=Zo\\\r\n  ë\r\nclient.rack=r";
    Path file = Files.writeString(folder.resolve("file"), text);

    assertThat(KafkaSettings.of(null, file, List.of("client.rack=s")).resolve().toMap())
        .containsAllEntriesOf(
            Map.of("bootstrap.servers", "a:1", "client.id", "Zoë", "client.rack", "s"));
  }

  @Test
  void aFileThatCouldBeMisreadIsRefusedWithoutShowingIt() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "ssl.key.password=Zoë!", ISO_8859_1);
    assertFails(INVALID, () -> KafkaSettings.of("a:1", file, List.of()), "not UTF-8");

    Files.writeString(file, "ssl.key.password=\"hunter2\"");
    assertFails(INVALID, () -> KafkaSettings.of("a:1", file, List.of()), "its quotes");

    Files.writeString(file, "sasl.jaas.config=Module required\n hunter2;");
    assertThatThrownBy(() -> KafkaSettings.of("a:1", file, List.of()))
        .hasMessageContaining("name of a setting")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void referencesAreReplacedWhereverTheyStandAndThenHidden() throws IOException {
    String reference = "${file:" + Files.writeString(folder.resolve("secret"), "a\"$1\\b\n") + "}";
    ClientProperties properties =
        resolve("ssl.key.password=" + reference, "sasl.jaas.config=M p=\"" + reference + "\";");

    assertThat(properties.toMap())
        .containsEntry("ssl.key.password", "a\"$1\\b")
        .containsEntry("sasl.jaas.config", "M p=\"a\\\"$1\\\\b\";");
    assertThat(properties.hideSecrets("no a\"$1\\b here")).isEqualTo("no *** here");
    assertFails(INVALID, () -> resolve("ssl.key.password=${env:UNSET_HERE}"), "UNSET_HERE");
  }

  @Test
  void referencesToKafkasOwnProvidersAreLeftToThem() {
    assertThat(resolve("config.providers=file", "ssl.key.password=${file:/a:b}").toMap())
        .containsEntry("ssl.key.password", "${file:/a:b}");
  }
}
