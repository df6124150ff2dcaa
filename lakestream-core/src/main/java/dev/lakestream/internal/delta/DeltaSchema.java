package dev.lakestream.internal.delta;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.table.TableRole;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The Delta metadata and protocol of one of a stream's tables. */
final class DeltaSchema {
  private static final String SCHEMA_VERSION = "lakestream.schema-version";

  private final String incarnation;
  private final int version;
  private final DeltaColumns columns;

  DeltaSchema(StreamDescriptor stream, TableRole role) {
    List<List<Column>> versions =
        role == TableRole.DATA
            ? stream.schemas().stream().map(StreamSchema::tableColumns).toList()
            : List.of(role.columns(stream));
    incarnation = stream.incarnation();
    version = versions.size();
    boolean dropped = false;
    Set<Integer> ids = new HashSet<>();
    List<Column> fieldsEver = new ArrayList<>();
    for (List<Column> each : versions) {
      List<Column> fields = SchemaHistory.flatten(each).toList();
      fields.forEach(field -> ids.add(field.id()));
      dropped |= fields.size() < ids.size();
      fieldsEver.addAll(fields);
    }
    columns =
        new DeltaColumns(role.columns(stream), fieldsEver, stream.history()::physicalName, dropped);
  }

  /** Positive if these columns are newer than the table's, and negative if they are older. */
  int compareWith(Metadata table) {
    String installed = table.getConfiguration().getOrDefault(SCHEMA_VERSION, "0");
    return Integer.compare(version, Integer.parseInt(installed));
  }

  Protocol protocol() {
    return columns.protocol(Set.of());
  }

  Metadata metadata(String tableId, Optional<Long> createdMillis) {
    return columns.metadata(
        tableId,
        createdMillis,
        List.of(),
        Map.of("lakestream.incarnation", incarnation, SCHEMA_VERSION, Integer.toString(version)));
  }
}
