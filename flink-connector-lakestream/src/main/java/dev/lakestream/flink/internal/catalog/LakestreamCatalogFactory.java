package dev.lakestream.flink.internal.catalog;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.LakestreamTableFactory;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CommonCatalogOptions;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Makes the catalog for {@code CREATE CATALOG … WITH ('type' = 'lakestream')}. */
public final class LakestreamCatalogFactory implements CatalogFactory {
  private static final ConfigOption<String> DEFAULT_DATABASE =
      ConfigOptions.key(CommonCatalogOptions.DEFAULT_DATABASE_KEY)
          .stringType()
          .defaultValue(StreamId.DEFAULT_NAMESPACE);

  @Override
  public String factoryIdentifier() {
    return LakestreamTableFactory.IDENTIFIER;
  }

  /** None here, because {@link WarehouseConfig} checks its own options. */
  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(DEFAULT_DATABASE);
  }

  @Override
  public Catalog createCatalog(Context context) {
    Map<String, String> options = new HashMap<>(context.getOptions());
    String defaultDatabase = Configuration.fromMap(options).get(DEFAULT_DATABASE);
    options.remove(DEFAULT_DATABASE.key());
    options.remove(FactoryUtil.PROPERTY_VERSION.key());
    return new LakestreamCatalog(
        context.getName(), defaultDatabase, WarehouseConfig.of(options), context.getClassLoader());
  }
}
