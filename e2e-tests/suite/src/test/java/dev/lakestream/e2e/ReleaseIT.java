package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release archive, unpacked outside the checkout. */
class ReleaseIT {
  @TempDir static Path downloads;
  private static Path home;

  @TempDir Path folder;

  @BeforeAll
  static void unpack() throws Exception {
    assumeTrue("package".equals(System.getProperty("bundle.phase")), "Add -Dbundles to -Dquick.");
    String name = "lakestream-" + System.getProperty("project.version");
    Path archive = Command.PROJECT.resolve("distribution/target/" + name + ".tar");
    Path place = Files.createDirectory(downloads.resolve("R & D"));
    new Command(place, Map.of(), List.of("tar", "-xf", archive.toString())).await().succeeded();
    home = place.resolve(name);
  }

  private Launcher launcher() {
    return new Launcher(home, folder, Map.of());
  }

  @Test
  void theQuickstartIsShortAndLeavesOnlyAWarehouse() throws Exception {
    Command.Outcome quickstart = launcher().run("quickstart").succeeded();
    assertThat((quickstart.out() + quickstart.err()).lines())
        .hasSizeLessThan(50)
        .noneMatch(line -> line.matches(".*(WARN|INFO|SLF4J|Exception).*"));
    assertThat(quickstart.out()).contains("load-json-lines.sql");
    assertThat(folder.toFile().list()).containsExactly("warehouse");
  }

  @Test
  void theWindowedExampleGivesEachMinutesRevenue() throws Exception {
    String script = home.resolve("examples/sql/windowed-revenue.sql").toString();

    assertThat(launcher().run("flink-sql", script, "--output", "json").rows())
        .map(row -> row.get("shop").asText() + " " + row.get("total").asDouble())
        .containsExactly("north 15.0", "south 2.5", "north 4.25");
  }

  @Test
  void anOptionalModuleIsFoundAmongTheBundles() throws Exception {
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      // It is loaded as the warehouse opens, and would connect only for a stream that needs it.
      String uri = "zk://127.0.0.1:" + own.getLocalPort() + "/ledgers";
      Launcher withModule = new Launcher(home, folder, Map.of("bookkeeper.uri", uri));

      assertThat(withModule.run("materialize", "--once").succeeded().err())
          .contains("no streams yet");
    }
  }

  @Test
  void eachBundlesLibrariesAreListedWithTheirLicences() throws IOException {
    assertThat(home.resolve("LICENSE")).isNotEmptyFile();
    assertThat(home.resolve("NOTICE")).isNotEmptyFile();
    try (Stream<Path> bundles = Files.list(home.resolve("bundles"))) {
      assertThat(bundles.map(jar -> jar.getFileName().toString().replaceFirst("-\\d.*", ".txt")))
          .hasSize(8)
          .allSatisfy(
              list ->
                  assertThat(home.resolve("third-party").resolve(list))
                      .content()
                      .contains("com.fasterxml.jackson.core:jackson-core")
                      .doesNotContain("Unknown license"));
    }
  }
}
