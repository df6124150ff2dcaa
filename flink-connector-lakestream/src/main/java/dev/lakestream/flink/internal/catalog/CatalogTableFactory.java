package dev.lakestream.flink.internal.catalog;

import dev.lakestream.flink.internal.table.LakestreamTableFactory;
import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Serves a catalog's system tables, and hands its streams on to the connector's factory. */
final class CatalogTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private final WarehouseConfig config;
  private final LakestreamTableFactory streams;
  private final Function<ObjectPath, Optional<SystemTableRef>> systemTables;

  CatalogTableFactory(
      WarehouseConfig config, Function<ObjectPath, Optional<SystemTableRef>> systemTables) {
    this.config = config;
    this.streams = new LakestreamTableFactory(config);
    this.systemTables = systemTables;
  }

  @Override
  public String factoryIdentifier() {
    return streams.factoryIdentifier();
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  /** A system table takes none. The other factory checks those of a stream. */
  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Optional<SystemTableRef> system = findSystemTable(context);
    if (system.isEmpty()) {
      return streams.createDynamicTableSource(context);
    }
    FactoryUtil.createTableFactoryHelper(this, context).validate();
    system.get().checkReadable();
    return new SystemTableSource(config, system.get());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    Optional<SystemTableRef> system = findSystemTable(context);
    if (system.isPresent()) {
      throw system.get().readOnly();
    }
    return streams.createDynamicTableSink(context);
  }

  private Optional<SystemTableRef> findSystemTable(Context context) {
    return systemTables.apply(context.getObjectIdentifier().toObjectPath());
  }
}
