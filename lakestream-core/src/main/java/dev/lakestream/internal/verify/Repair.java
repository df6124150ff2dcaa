package dev.lakestream.internal.verify;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogRef;
import org.jspecify.annotations.Nullable;

/**
 * What puts a finding right.
 *
 * @param call a statement that runs in Flink and Spark, in a lakestream catalog; null if the advice
 *     needs none
 */
public record Repair(String advice, @Nullable String call) {
  static final Repair RUN_JOB = new Repair("Run the materialization job.", null);
  static final Repair RESTORE_RECORD =
      new Repair("Restore the record from a backup of the metadata store.", null);
  static final Repair BY_CLUSTER =
      new Repair("Restore it from a backup, or repair it with the Ursa cluster's own tools.", null);

  static Repair rebuildTable(StreamId stream) {
    return new Repair(
        "Rebuild the table from the stream's files.", call("rebuild_table", stream, ""));
  }

  static Repair repairMetadata(StreamId stream) {
    return new Repair(
        "Stop the materialization job, and repair the metadata. No record is lost.",
        call("repair_metadata", stream, ""));
  }

  static Repair resetCursor(LogRef log, String cursor) {
    return new Repair(
        "Stop its reader, and move it to the end, or to an earlier offset to read again from there.",
        call(
            "reset_cursor",
            log.stream(),
            ", cursor_name => %s, to_position => 'latest', partition_id => %s"
                .formatted(quoted(cursor), log.partition())));
  }

  static Repair abort(String advice, StreamId stream, String transaction, boolean force) {
    return new Repair(
        advice,
        call(
            "abort_staging",
            stream,
            ", transaction_id => " + quoted(transaction) + (force ? ", force => TRUE" : "")));
  }

  /** {@code what} names the thing to restore. */
  static Repair restoreOrDiscard(String what, LogRef log, long startOffset, long endOffset) {
    return new Repair(
        "Restore "
            + what
            + " from a backup. Only if there is none, give up these records for good, and trim the partition past them.",
        call(
            "discard_damaged",
            log.stream(),
            ", partition_id => %s, start_offset => %s, end_offset => %s, trim_partition => TRUE"
                .formatted(log.partition(), startOffset, endOffset)));
  }

  private static String call(String procedure, StreamId stream, String moreArguments) {
    return "CALL sys.%s(stream_name => %s%s)"
        .formatted(procedure, quoted(stream.toString()), moreArguments);
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
