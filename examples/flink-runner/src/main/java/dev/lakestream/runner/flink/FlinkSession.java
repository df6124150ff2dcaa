package dev.lakestream.runner.flink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.runner.Result;
import dev.lakestream.runner.ResultPrinter;
import dev.lakestream.runner.SqlSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.operations.BeginStatementSetOperation;
import org.apache.flink.table.operations.EndStatementSetOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.command.ResetOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Flink SQL, with the statements that the SQL client adds to it. */
final class FlinkSession implements SqlSession {
  private final Map<String, String> defaults = EmbeddedFlink.settings();
  private final Map<String, String> overrides = new HashMap<>();
  private SwitchableEnvironment environment;

  FlinkSession(WarehouseConfig warehouse) {
    defaults.put("execution.runtime-mode", "batch");
    defaults.put("parallelism.default", "1");
    // With checkpoints on, a failing job would otherwise restart for ever.
    defaults.put("restart-strategy.type", "none");
    environment = SwitchableEnvironment.open(defaults);
    Map<String, String> options = new HashMap<>(warehouse.toOptions());
    options.put("type", "lakestream");
    // Registered without a descriptor, so that SHOW CREATE CATALOG cannot print its secrets.
    environment
        .getCatalogManager()
        .registerCatalog(
            CATALOG,
            FactoryUtil.createCatalog(
                CATALOG, options, environment.getConfig(), getClass().getClassLoader()));
    environment.useCatalog(CATALOG);
  }

  @Override
  public void execute(String statement, ResultPrinter printer) throws Exception {
    Operation operation = environment.getParser().parse(statement).get(0);
    if (operation instanceof SetOperation set) {
      set(set, printer);
    } else if (operation instanceof ResetOperation reset) {
      reset.getKey().ifPresentOrElse(key -> overrides.remove(key.strip()), overrides::clear);
      environment = environment.with(settings());
    } else if (operation instanceof BeginStatementSetOperation
        || operation instanceof EndStatementSetOperation) {
      throw INVALID.error(
          "BEGIN STATEMENT SET is not supported. Write EXECUTE STATEMENT SET BEGIN ...; ...; END;");
    } else {
      finish(operation, environment.executeInternal(operation), printer);
    }
  }

  private void set(SetOperation set, ResultPrinter printer) throws IOException {
    if (set.getKey().isPresent()) {
      overrides.put(set.getKey().get().strip(), set.getValue().orElseThrow().strip());
      environment = environment.with(settings());
    } else {
      Iterator<Result.Row> rows =
          Result.converting(
              new TreeMap<>(ConfigurationUtils.hideSensitiveValues(settings()))
                  .entrySet()
                  .iterator(),
              setting ->
                  new Result.Row(Result.INSERT, List.of(setting.getKey(), setting.getValue())));
      printer.print(new Result(List.of("key", "value"), rows, false));
    }
  }

  private Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(defaults);
    settings.putAll(overrides);
    return settings;
  }

  private void finish(Operation operation, TableResult result, ResultPrinter printer)
      throws Exception {
    boolean isQuery = operation instanceof QueryOperation;
    boolean isListing =
        result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT
            && result.getJobClient().isEmpty()
            && !(operation instanceof ModifyOperation);
    if (isQuery || isListing) {
      try (CloseableIterator<Row> rows = result.collect()) {
        printer.print(
            new Result(
                result.getResolvedSchema().getColumnNames(),
                Result.converting(rows, FlinkValues::convert),
                isQuery && environment.isStreaming()));
      }
    } else {
      result.await();
    }
  }

  @Override
  public void close() {
    try {
      environment.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
