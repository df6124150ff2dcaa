package dev.lakestream.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs {@code ./lakestream} in a folder, on the warehouse that the options name. */
record Launcher(Path home, Path folder, Map<String, String> options) {
  /** That of the checkout. */
  Launcher(Path folder, Map<String, String> options) {
    this(Command.PROJECT, folder, options);
  }

  Command start(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(home.resolve("lakestream").toString()));
    command.addAll(List.of(arguments));
    options.forEach((key, value) -> command.addAll(List.of("--option", key + "=" + value)));
    // CrossEngineTypesIT runs the same jars with the bytecode verifier.
    return new Command(folder, Map.of("JAVA_OPTS", "-Xmx1g " + JvmOptions.UNVERIFIED), command);
  }

  Command.Outcome run(String... arguments) throws IOException, InterruptedException {
    return start(arguments).await();
  }

  /** {@code engine} is flink or spark. */
  Command.Outcome sql(String engine, String script) throws IOException, InterruptedException {
    Path file = Files.writeString(Files.createTempFile(folder, engine, ".sql"), script);
    return run(engine + "-sql", file.toString(), "--output", "json");
  }
}
