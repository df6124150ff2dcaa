package dev.lakestream.spark;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;

/** Runs streaming reads: whole queries, or a source alone, which is far quicker. */
final class Sources {
  private Sources() {}

  static DataStreamReader raw(String options) {
    return Lake.SPARK
        .readStream()
        .format("lakestream")
        .options(Lake.OPTIONS)
        .options(Lake.options(options));
  }

  /** Adds the rows of each batch, even an empty one, to {@code batches}. */
  static DataStreamWriter<Row> into(
      List<List<String>> batches, Dataset<Row> rows, Path checkpoint) {
    return rows.writeStream()
        .option("checkpointLocation", checkpoint.toString())
        .foreachBatch(
            (batch, id) -> {
              batches.add(Lake.text(batch));
            });
  }

  /** The batches of one run with Trigger.AvailableNow. */
  static List<List<String>> drain(Dataset<Row> rows, Path checkpoint) throws Exception {
    List<List<String>> batches = new CopyOnWriteArrayList<>();
    into(batches, rows, checkpoint).trigger(Trigger.AvailableNow()).start().awaitTermination();
    return batches;
  }

  /** Makes the source as a query would. The caller stops it. */
  static MicroBatchStream open(Dataset<Row> rows, Path checkpoint) {
    StreamingRelationV2 relation =
        (StreamingRelationV2) rows.queryExecution().analyzed().collectLeaves().head();
    return ((SupportsRead) relation.table())
        .newScanBuilder(relation.extraOptions())
        .build()
        .toMicroBatchStream(checkpoint.toString());
  }

  /** Where a trigger would end the batch that starts there. */
  static Offset next(MicroBatchStream source, Offset start) {
    SupportsTriggerAvailableNow limited = (SupportsTriggerAvailableNow) source;
    return limited.latestOffset(start, limited.getDefaultReadLimit());
  }

  /** The numbers alone, in the order of stream and partition. */
  static String numbers(Offset offset) {
    return Pattern.compile("\"[0-9]+\":([0-9]+)")
        .matcher(offset.json())
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.joining(" "));
  }
}
