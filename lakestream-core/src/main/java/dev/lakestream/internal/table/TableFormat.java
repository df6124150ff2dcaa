package dev.lakestream.internal.table;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.store.StoredJson;
import java.util.Map;
import java.util.Optional;

/** A kind of table, such as Iceberg. Each method is safe to repeat. */
public interface TableFormat {
  /** The table property that holds the version of our own properties and markers in it. */
  String VERSION_PROPERTY = "lakestream.format-version";

  /** Refuses a table that a later release keeps, which must be neither followed nor rebuilt. */
  static void checkVersion(Map<String, String> properties, String table) {
    String version = properties.getOrDefault(VERSION_PROPERTY, "");
    if (version.matches("[0-9]{1,18}")) {
      StoredJson.checkVersion(Long.parseLong(version), StoredJson.FORMAT_VERSION, table);
    }
  }

  StreamOptions.TableKind kind();

  /** Fails if a table that is not ours holds a name that the stream's tables need. */
  void checkAvailable(StreamDescriptor stream);

  /** The table, given the stream's current columns. One that is missing is made, empty. */
  LakeTable openOrCreate(StreamDescriptor stream, TableRole role);

  /**
   * What the table holds now, if it exists. It writes nothing.
   *
   * @throws dev.lakestream.api.LakestreamException of kind {@code CORRUPT} if the table's own
   *     metadata is missing or damaged, and {@code ALREADY_EXISTS} if another table has its name
   */
  Optional<TableContents> inspect(StreamDescriptor stream, TableRole role);

  /** Takes away a table that {@link #inspect} has found damaged, without reading it. */
  void dropDamaged(StreamDescriptor stream, TableRole role);

  /** Takes away both tables, if there are any, and deletes no data file. */
  void drop(StreamDescriptor stream);

  default boolean isEnabled(StreamDescriptor stream) {
    return stream.option(StreamOptions.TABLE_FORMATS).contains(kind());
  }
}
