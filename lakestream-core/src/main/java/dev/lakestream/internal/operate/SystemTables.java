package dev.lakestream.internal.operate;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.Streams;
import java.util.List;
import java.util.Optional;

/** Every system table. One that is added here appears in both engines. */
public final class SystemTables {
  public static final List<SystemTable> ALL =
      List.of(
          PartitionsTable.TABLE,
          CursorsTable.TABLE,
          ObjectsTable.TABLE,
          StagingTable.TABLE,
          MaterializationTable.TABLE);

  /** No stream's name can hold it. */
  static final char SEPARATOR = '$';

  private SystemTables() {}

  /** Whether a table's name has the form of a system table's. It asks no store. */
  public static boolean mayName(String name) {
    return name.indexOf(SEPARATOR) >= 0;
  }

  /** The table with a name such as {@code orders$partitions}, if that stream exists. */
  public static Optional<SystemTableRef> find(Streams streams, String namespace, String name) {
    if (!mayName(name)) {
      return Optional.empty();
    }
    int separator = name.indexOf(SEPARATOR);
    StreamId id;
    try {
      id = new StreamId(namespace, name.substring(0, separator));
    } catch (LakestreamException notAName) {
      // Engines look up any identifier, such as that of a temporary view.
      return Optional.empty();
    }
    return named(name.substring(separator + 1))
        .flatMap(
            table ->
                streams
                    .find(id)
                    .map(
                        stream ->
                            new SystemTableRef(stream.ref(), table.name(), stream.isAttached())));
  }

  static Optional<SystemTable> named(String name) {
    return ALL.stream().filter(table -> table.name().equalsIgnoreCase(name)).findAny();
  }
}
