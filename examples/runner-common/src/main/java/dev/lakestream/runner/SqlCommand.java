package dev.lakestream.runner;

import dev.lakestream.internal.warehouse.WarehouseArguments;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs a script file on an engine. */
@CommandLine.Command
@SuppressWarnings("NullAway.Init") // picocli insists on the file.
public final class SqlCommand implements Program.Command {
  private final Dialect dialect;
  private final Function<WarehouseConfig, SqlSession> engine;

  @Parameters(paramLabel = "FILE")
  private Path file;

  @Option(names = "--output")
  private Output output = Output.TABLE;

  @Mixin private WarehouseArguments warehouse = new WarehouseArguments();

  private enum Output {
    TABLE,
    JSON
  }

  public SqlCommand(Dialect dialect, Function<WarehouseConfig, SqlSession> engine) {
    this.dialect = dialect;
    this.engine = engine;
  }

  @Override
  public void run(Writer out) throws IOException {
    Script script = Script.read(file, dialect);
    try (SqlSession session = engine.apply(warehouse.toConfig())) {
      script.run(session, output == Output.JSON ? new JsonPrinter(out) : new TablePrinter(out));
    }
  }
}
