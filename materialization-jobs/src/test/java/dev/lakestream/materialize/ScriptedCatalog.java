package dev.lakestream.materialize;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A warehouse's embedded catalog, with a test's script around each commit. */
public final class ScriptedCatalog extends JdbcCatalog {
  static final String PASSWORD = "open-sesame";
  static volatile Script script;

  interface Script {
    void onCommit(String table, Runnable commit) throws InterruptedException;
  }

  static void reset() {
    script = (table, commit) -> commit.run();
  }

  /** The job's arguments that choose this catalog. */
  static String[] arguments(Path warehouse) {
    return Stream.of(
            "catalog-impl=" + ScriptedCatalog.class.getName(),
            "uri=jdbc:sqlite:" + warehouse.resolve("iceberg.db"),
            "jdbc.schema-version=V1",
            "jdbc.busy_timeout=60000",
            "jdbc.password=" + PASSWORD)
        .flatMap(option -> Stream.of("--option", "iceberg." + option))
        .toArray(String[]::new);
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    TableOperations real = super.newTableOps(table);
    return (TableOperations)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TableOperations.class},
            (proxy, method, arguments) -> {
              try {
                if (!method.getName().equals("commit")) {
                  return method.invoke(real, arguments);
                }
                script.onCommit(
                    table.name(),
                    () -> real.commit((TableMetadata) arguments[0], (TableMetadata) arguments[1]));
                return null;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CommitStateUnknownException(e);
              }
            });
  }
}
