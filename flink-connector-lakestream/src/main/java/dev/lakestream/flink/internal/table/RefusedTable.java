package dev.lakestream.flink.internal.table;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.types.DataType;

/**
 * Fails at the planner's first use. Flink adds every option's value to an error that a factory
 * throws, and hides only some of the secrets that Kafka's properties hold.
 */
record RefusedTable(RuntimeException refusal)
    implements ScanTableSource, SupportsReadingMetadata, DynamicTableSink, SupportsWritingMetadata {

  @Override
  public ChangelogMode getChangelogMode() {
    throw refusal;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    throw refusal;
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    throw refusal;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
    throw refusal;
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    throw refusal;
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType producedType) {
    throw refusal;
  }

  @Override
  public Map<String, DataType> listWritableMetadata() {
    throw refusal;
  }

  @Override
  public void applyWritableMetadata(List<String> keys, DataType consumedType) {
    throw refusal;
  }

  @Override
  public RefusedTable copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Lakestream";
  }
}
