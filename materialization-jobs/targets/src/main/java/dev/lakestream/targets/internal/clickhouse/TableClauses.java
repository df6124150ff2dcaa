package dev.lakestream.targets.internal.clickhouse;

import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Field;
import dev.lakestream.materialize.spi.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What follows a table's columns. Its engine keeps one row for each record, or for each key. */
record TableClauses(Dialect dialect, Layout layout, Copy copy) {
  private static final String EXPIRY = "toDateTime(_stream_timestamp) + toIntervalSecond(";

  String engine() throws IOException {
    boolean keyed = !layout.key().isEmpty();
    StringBuilder text = new StringBuilder("ENGINE = ReplacingMergeTree(");
    if (keyed) {
      text.append(Dialect.OFFSET)
          .append(dialect == Dialect.CURRENT ? ", " + TableDefinition.DELETED : "");
    }
    text.append(")");
    List<String> levels = new ArrayList<>();
    for (Layout.Partition level : layout.partitioning()) {
      checkColumn(level.field());
      if (keyed && !layout.key().contains(level.field())) {
        throw new IOException(
            "ClickHouse replaces a row only within its partition, so 'partition-by' may name only key columns. Take '"
                + level.field().name()
                + "' out.");
      }
      levels.add(dialect.partitionOf(level));
    }
    if (!levels.isEmpty()) {
      text.append(" PARTITION BY (").append(String.join(", ", levels)).append(")");
    }
    text.append(" ORDER BY (").append(String.join(", ", order())).append(")");
    expiry().ifPresent(rule -> text.append(" TTL ").append(rule));
    List<String> settings = new ArrayList<>(settings());
    if (dialect == Dialect.CURRENT && !copy.properties().containsKey("allow_nullable_key")) {
      settings.add("allow_nullable_key = 1");
    }
    return settings.isEmpty() ? text.toString() : text + " SETTINGS " + String.join(", ", settings);
  }

  /** The alterations that a table with this engine clause needs. */
  List<String> changesFrom(String engine) throws IOException {
    if (!engine.contains("ReplacingMergeTree")) {
      throw new IOException(
          "The ClickHouse table would keep the rows of a replay twice. Create it with a ReplacingMergeTree, or leave that to the job.");
    }
    List<String> changes = new ArrayList<>();
    Optional<String> expiry = expiry();
    if (expiry.isPresent() && !engine.contains(expiry.get())) {
      changes.add("MODIFY TTL " + expiry.get());
    } else if (expiry.isEmpty() && engine.contains(EXPIRY)) {
      changes.add("REMOVE TTL");
    }
    settings().stream()
        .filter(setting -> !(engine + ",").contains(setting + ","))
        .forEach(setting -> changes.add("MODIFY SETTING " + setting));
    return changes;
  }

  private Set<String> order() throws IOException {
    Set<String> order = new LinkedHashSet<>();
    for (Layout.Sort term : layout.sorting()) {
      checkColumn(term.field());
      if (term.descending()
          || !term.nullsFirst()
          || (!layout.key().isEmpty() && !layout.key().contains(term.field()))) {
        throw new IOException(
            "ClickHouse sorts only upward, and a table of keys only by key columns. Change '"
                + term.field().name()
                + "' in option 'sort-by' to a plain column of that kind.");
      }
      order.add(dialect.keyOf(term.field()));
    }
    layout.key().forEach(field -> order.add(dialect.keyOf(field)));
    if (layout.key().isEmpty()) {
      order.addAll(List.of(Sql.name("_stream_partition"), Sql.name(Dialect.OFFSET)));
    }
    return order;
  }

  private void checkColumn(Field field) throws IOException {
    if (!layout.fields().contains(field)) {
      throw new IOException(
          "ClickHouse holds rows as JSON, so it cannot partition or sort by their field '"
              + field.name()
              + "'. Name a column.");
    }
  }

  private Optional<String> expiry() throws IOException {
    if (copy.rowRetention().isPresent() && dialect == Dialect.OLD) {
      throw new IOException(
          "Option 'row-retention' needs a table that was made on ClickHouse 24 or later. Remove it.");
    }
    return copy.rowRetention().map(age -> EXPIRY + age.toSeconds() + ")");
  }

  private List<String> settings() throws IOException {
    List<String> settings = new ArrayList<>();
    for (Map.Entry<String, String> property : copy.properties().entrySet()) {
      if (!property.getKey().matches("[a-z0-9_]+")) {
        throw new IOException(
            "ClickHouse has no table setting '"
                + property.getKey()
                + "'. Remove it from the copy's properties.");
      }
      String value = property.getValue();
      settings.add(
          property.getKey() + " = " + (value.matches("[0-9]{1,18}") ? value : Sql.text(value)));
    }
    return settings;
  }
}
