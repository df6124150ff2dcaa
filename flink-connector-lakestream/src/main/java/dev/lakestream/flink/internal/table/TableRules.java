package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import org.apache.flink.table.catalog.ResolvedCatalogTable;

/** The clauses of CREATE TABLE that have no meaning for a stream. */
public final class TableRules {
  private TableRules() {}

  public static void check(ResolvedCatalogTable table) {
    if (table.isPartitioned()) {
      throw INVALID.error(
          "A stream cannot be PARTITIONED BY columns: its partitions are numbered logs. Remove the clause, and set 'partitions' and 'key.fields'.");
    }
    if (table.getDistribution().isPresent()) {
      throw INVALID.error(
          "A stream cannot be DISTRIBUTED into buckets: a record's key picks its partition. Remove the clause, and set 'partitions' and 'key.fields'.");
    }
  }
}
