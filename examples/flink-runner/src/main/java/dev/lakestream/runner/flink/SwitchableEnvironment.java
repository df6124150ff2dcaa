package dev.lakestream.runner.flink;

import java.io.IOException;
import java.net.URL;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.ExecutorFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.PlannerFactoryUtil;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.resource.ResourceManager;
import org.apache.flink.util.FlinkUserCodeClassLoaders;

/**
 * A table environment whose settings can change. Flink fixes the runtime mode when a planner is
 * made, and an executor never forgets a setting, so both are made anew round the same catalogs,
 * temporary tables and functions, as in Flink's SQL gateway.
 */
final class SwitchableEnvironment extends TableEnvironmentImpl {
  private final ModuleManager modules;

  private SwitchableEnvironment(
      TableConfig config,
      CatalogManager catalogs,
      ModuleManager modules,
      ResourceManager resources,
      FunctionCatalog functions,
      Executor executor) {
    super(
        catalogs,
        modules,
        resources,
        config,
        executor,
        functions,
        PlannerFactoryUtil.createPlanner(
            executor, config, resources.getUserClassLoader(), modules, catalogs, functions),
        isStreaming(config));
    this.modules = modules;
  }

  static SwitchableEnvironment open(Map<String, String> settings) {
    TableConfig config = TableConfig.getDefault();
    settings.forEach(config::set);
    ResourceManager resources =
        new ResourceManager(
            config,
            FlinkUserCodeClassLoaders.create(
                new URL[0], SwitchableEnvironment.class.getClassLoader(), config));
    CatalogManager catalogs =
        CatalogManager.newBuilder()
            .classLoader(resources.getUserClassLoader())
            .config(config)
            .defaultCatalog(
                "default_catalog",
                new GenericInMemoryCatalog("default_catalog", "default_database"))
            .catalogStoreHolder(
                CatalogStoreHolder.newBuilder()
                    .catalogStore(new GenericInMemoryCatalogStore())
                    .config(config)
                    .classloader(resources.getUserClassLoader())
                    .build())
            .build();
    ModuleManager modules = new ModuleManager();
    FunctionCatalog functions = new FunctionCatalog(config, resources, catalogs, modules);
    return new SwitchableEnvironment(
        config, catalogs, modules, resources, functions, newExecutor(config));
  }

  /** The environment to use from now on, with these settings and no others. */
  SwitchableEnvironment with(Map<String, String> settings) {
    Configuration current = tableConfig.getConfiguration();
    current.keySet().forEach(current::removeKey);
    settings.forEach(tableConfig::set);
    return new SwitchableEnvironment(
        tableConfig,
        getCatalogManager(),
        modules,
        resourceManager,
        functionCatalog,
        newExecutor(tableConfig));
  }

  boolean isStreaming() {
    return isStreaming(tableConfig);
  }

  void close() throws IOException {
    getCatalogManager().close();
    resourceManager.close();
  }

  private static boolean isStreaming(TableConfig config) {
    return config.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
  }

  private static Executor newExecutor(TableConfig config) {
    return FactoryUtil.discoverFactory(
            SwitchableEnvironment.class.getClassLoader(),
            ExecutorFactory.class,
            ExecutorFactory.DEFAULT_IDENTIFIER)
        .create(new Configuration(config.getConfiguration()));
  }
}
