package dev.lakestream.spark.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import org.apache.spark.sql.connector.write.RowLevelOperation;

/** The errors for changes that a log cannot take. */
public final class Refusals {
  private static final String REASON =
      "a stream is a log, whose records may already have been read, so it only takes appends";

  private Refusals() {}

  public static LakestreamException overwrite(String target) {
    return INVALID.error(
        "Cannot overwrite %s: %s. Use INSERT INTO, the save mode append, or the output mode append or update.",
        target, REASON);
  }

  static LakestreamException truncate(String target) {
    return INVALID.error(
        "Cannot delete all records of %s: %s. Drop it and create it again.", target, REASON);
  }

  static LakestreamException rowChange(String target, RowLevelOperation.Command command) {
    return INVALID.error(
        "Cannot run %s on %s: %s. In a table with a primary key, INSERT INTO replaces a key's row, and with the option 'operation' = 'delete' it deletes the key.",
        command, target, REASON);
  }
}
