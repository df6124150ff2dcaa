package dev.lakestream.internal.store.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.testing.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Opens a store and writes to it, where a test chooses all variables, so that a credential chain
 * finds only what the test has put there. No host's name resolves in that JVM.
 */
public final class StoreInAnotherJvm {
  private StoreInAnotherJvm() {}

  /** Returns all that it printed and logged. The arguments are an address, then KEY=VALUE. */
  public static String open(
      Path home, Map<String, String> variables, List<String> properties, String... arguments)
      throws IOException {
    ProcessBuilder java = JavaProcess.of(StoreInAnotherJvm.class, arguments);
    List<String> flags = new ArrayList<>(properties);
    flags.add("-Duser.home=" + home);
    flags.add("-Djdk.net.hosts.file=" + Files.writeString(home.resolve("hosts"), ""));
    flags.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=trace");
    java.command().addAll(1, flags);
    java.environment().clear();
    java.environment().putAll(variables);
    return new String(
        java.redirectErrorStream(true).start().getInputStream().readAllBytes(), UTF_8);
  }

  public static void main(String[] arguments) {
    Map<String, String> options =
        Stream.of(arguments)
            .skip(1)
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    try (ObjectStore store = CloudStoreContract.open(arguments[0], options)) {
      store.put("a", new byte[1]);
      System.out.println("Wrote to " + store.uri(""));
    } catch (LakestreamException e) {
      e.printStackTrace(System.out);
    }
    System.exit(0);
  }
}
