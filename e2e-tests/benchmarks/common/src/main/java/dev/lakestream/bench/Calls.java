package dev.lakestream.bench;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;

/** What the driver can ask of each kind of {@link Worker}. */
public final class Calls {
  private Calls() {}

  /** What every worker does itself. */
  public interface Jvm {
    void collectGarbage();

    void startProfile() throws Exception;

    void stopProfile(String file) throws Exception;
  }

  /** An engine's SQL session. */
  public interface Sql {
    /** Makes this the table that is queried. */
    void open(Target target) throws Exception;

    Map<String, BigDecimal> sumAmountsByRegion() throws Exception;

    void release() throws Exception;
  }

  /** The Flink jobs that both stacks run. */
  public interface Flink extends Sql {
    /** Maps the {@link EventFile} that writes take their records from. */
    void mapEvents(String file) throws Exception;

    /** Exactly once, and with no key. */
    void write(Target target, long records) throws Exception;

    Digest read(Target target, int checkedBytes) throws Exception;

    /**
     * Writes at least once at a steady rate, and gives each record's milliseconds to its reader.
     */
    double[] measureLatencies(Target target, int records, int perSecond) throws Exception;

    /** Brings all that the target holds into its Iceberg table. */
    void materialize(Target target) throws Exception;
  }

  /** Flink on Kafka. */
  public interface KafkaFlink extends Flink {
    /**
     * Makes a new Iceberg table for the next {@link #materialize}, and returns its folder. With
     * upserts, it keeps each customer's latest order.
     */
    String createTable(Target topic, boolean upserts) throws Exception;
  }

  /** Flink on Lakestream. */
  public interface LakestreamFlink extends Flink {
    /** As {@link #write}, but each record goes to the next partition, as if it had a key. */
    void writeSpread(Target target, long records) throws Exception;

    void setOption(Target target, String key, String value);

    /** Writes from Java at a steady rate, and gives each record's milliseconds to its offset. */
    double[] measureAcknowledgements(Target target, int records, int perSecond) throws Exception;

    /** Starts a job whose exactly-once sink gets one record, and then no more. */
    void startIdleSink(Target target, Duration checkpoints) throws Exception;

    void startSource(Target target, Duration checkpoints) throws Exception;

    void startMaterializing(Target target) throws Exception;

    /** Cancels the job that was started, and fails if it had ended. */
    void stop() throws Exception;
  }

  /** Spark on either stack. */
  public interface Spark extends Sql {
    /** Plans a scan without running it, and returns the number of its tasks. */
    int planScan();
  }
}
