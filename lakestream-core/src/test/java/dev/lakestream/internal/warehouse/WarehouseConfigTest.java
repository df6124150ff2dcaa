package dev.lakestream.internal.warehouse;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.testing.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarehouseConfigTest {
  private static Map<String, String> options(String text) {
    return Pattern.compile(" ")
        .splitAsStream(text)
        .map(pair -> pair.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mode=owned | Option 'warehouse' is missing",
        "warehouse=ftp://host/x | this ftp: address for option 'warehouse'",
        "warehouse=s3://key:secret@bucket/x | this s3: address for option 'warehouse'",
        "warehouse=x metadat=y | Unknown option 'metadat'",
        "warehouse=x metadata=etcd://host | option 'metadata'",
        "warehouse=x mode=shared | owned, attached",
        "warehouse=s3://bucket/x | Option 'metadata' is missing",
        "warehouse=s3://bucket//x metadata=oxia://host:1/n | two slashes",
        "warehouse=x mode=attached | Option 'metadata' is missing",
        "warehouse=x s3.endpoint=y | Option 's3.endpoint' would have no effect",
        "warehouse=x oxia.token=secret | Option 'oxia.token' would have no effect",
        "warehouse=x ursa.compacted=y | Option 'ursa.compacted' would have no effect",
        "warehouse=x mode=attached metadata=oxia://host:1/n ursa.time-zone=Mars | option 'ursa.time-zone'"
      })
  void namesTheOptionThatIsWrongAndNoSecret(String options, String message) {
    assertThatThrownBy(() -> WarehouseConfig.of(options(options)))
        .hasMessageContaining(message)
        .hasMessageNotContaining("secret");
  }

  @Test
  void showsOnlyItsLocation() {
    assertThat(
            WarehouseConfig.of(
                options("warehouse=S3A://bucket/lake/ metadata=oxia://host:1/n oxia.token=secret")))
        .hasToString("s3://bucket/lake");
  }

  @Test
  void aSecretGivenByReferenceIsReadOnlyToConnect(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "hunter2\r\n");
    WarehouseConfig config =
        WarehouseConfig.of(
            Map.of(
                "warehouse",
                "x",
                "iceberg.token",
                "${file:" + file + "}",
                "iceberg.credential",
                "${env:PATH}"));
    assertThat(config.toOptions().toString()).doesNotContain("hunter2");
    assertThat(config.icebergProperties())
        .containsEntry("token", "hunter2")
        .containsEntry("credential", System.getenv("PATH"));
    WarehouseConfig unset =
        WarehouseConfig.of(options("warehouse=x iceberg.token=${env:LAKESTREAM_NO_SUCH}"));
    assertFails(INVALID, unset::icebergProperties, "iceberg.token", "LAKESTREAM_NO_SUCH");
  }

  @Test
  void refusesStoresThatWereNotSetUpTogether(@TempDir Path folder) {
    BiConsumer<String, String> open =
        (objects, metadata) ->
            Lakestream.open(
                    Map.of(
                        "warehouse",
                        folder.resolve(objects).toString(),
                        "metadata",
                        "sqlite:" + folder.resolve(metadata)))
                .close();
    open.accept("lake", "lake.db");
    open.accept("other", "other.db");
    assertFails(INVALID, () -> open.accept("laek", "lake.db"), "do not belong together", "laek");
    assertFails(INVALID, () -> open.accept("lake", "laek.db"), "do not belong together");
    assertFails(INVALID, () -> open.accept("lake", "other.db"), "do not belong together");
    assertFails(
        INVALID, () -> open.accept("lake.db", "lake.db"), "option 'warehouse'", "it is a file");
    open.accept("lake", "lake.db");
  }

  @Test
  void severalUsersSetUpOneNewWarehouseAtOnce(@TempDir Path folder) throws Exception {
    List<List<String>> seen =
        Race.run(
            4,
            user -> {
              // Different options give each its own connection, as separate processes have.
              try (StreamCatalog catalog =
                  Lakestream.open(
                      Map.of("warehouse", folder.toString(), "iceberg.user", "" + user))) {
                return catalog.listNamespaces();
              }
            });
    assertThat(seen).containsOnly(List.of("default"));
  }
}
