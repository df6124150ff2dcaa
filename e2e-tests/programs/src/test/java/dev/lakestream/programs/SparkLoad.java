package dev.lakestream.programs;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The streaming query of a fault run, and its source. Arguments: the file that says how many ids
 * exist, then the sink's options as {@code KEY=VALUE}.
 */
public final class SparkLoad implements TableProvider {
  private static final StructType COLUMNS =
      new StructType().add("key", "binary").add("value", "binary");
  private static final int TASKS = 2;

  public static void main(String[] args) throws Exception {
    Map<String, String> options = new HashMap<>();
    for (int i = 1; i < args.length; i++) {
      String[] option = args[i].split("=", 2);
      options.put(option[0], option[1]);
    }
    try {
      SparkSession.builder()
          .getOrCreate()
          .readStream()
          .format(SparkLoad.class.getName())
          .option("file", args[0])
          .load()
          .writeStream()
          .format("lakestream")
          .options(options)
          .trigger(Trigger.ProcessingTime("1 second"))
          .start()
          .awaitTermination();
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return COLUMNS;
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return new Ids(options.get("file"));
  }

  private record Ids(String file) implements SupportsRead, Scan, MicroBatchStream {
    @Override
    public String name() {
      return "ids";
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
      return COLUMNS;
    }

    @Override
    public StructType readSchema() {
      return COLUMNS;
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.MICRO_BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return () -> this;
    }

    @Override
    public MicroBatchStream toMicroBatchStream(String checkpoint) {
      return this;
    }

    @Override
    public Offset initialOffset() {
      return new Count(0);
    }

    @Override
    public Offset latestOffset() {
      return new Count(Numbers.available(file));
    }

    @Override
    public Offset deserializeOffset(String json) {
      return new Count(Long.parseLong(json));
    }

    @Override
    public InputPartition[] planInputPartitions(Offset start, Offset end) {
      return IntStream.range(0, TASKS)
          .mapToObj(task -> new Share(((Count) start).ids, ((Count) end).ids, task))
          .toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return share -> new Rows((Share) share);
    }

    @Override
    public void commit(Offset end) {}

    @Override
    public void stop() {}
  }

  private static final class Count extends Offset {
    final long ids;

    Count(long ids) {
      this.ids = ids;
    }

    @Override
    public String json() {
      return Long.toString(ids);
    }
  }

  /** One task's lanes of a range of ids. */
  private record Share(long start, long end, int task) implements InputPartition {}

  private static final class Rows implements PartitionReader<InternalRow> {
    private final long[] ids;
    private int at = -1;

    Rows(Share share) {
      ids =
          LongStream.range(share.start, share.end)
              .filter(id -> id % Numbers.LANES % TASKS == share.task)
              .toArray();
    }

    @Override
    public boolean next() {
      return ++at < ids.length;
    }

    @Override
    public InternalRow get() {
      return new GenericInternalRow(new Object[] {Numbers.key(ids[at]), Numbers.value(ids[at])});
    }

    @Override
    public void close() {}
  }
}
