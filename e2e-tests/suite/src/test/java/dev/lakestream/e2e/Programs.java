package dev.lakestream.e2e;

import dev.lakestream.testing.servers.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;

/** The distributions and checkers that {@code .ci/install-servers} installs. */
public final class Programs {
  private Programs() {}

  /** Its folder. Without it the test is skipped, or fails in CI. */
  public static Path require(String name) {
    Path folder = TestServers.installFolder().resolve(name);
    if (!Files.isDirectory(folder)) {
      throw TestServers.unavailable(name, "Run .ci/install-servers " + name + ".");
    }
    return folder;
  }
}
