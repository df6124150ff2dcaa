package dev.lakestream.flink;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Passes elements on, and makes elements of the statuses that come between them. */
final class Probe extends AbstractStreamOperator<String>
    implements OneInputStreamOperator<String, String> {
  private static final long serialVersionUID = 1L;

  static DataStream<String> on(DataStream<String> source) {
    return source.transform("probe", Types.STRING, new Probe());
  }

  @Override
  public void processElement(StreamRecord<String> element) {
    output.collect(element);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) {
    output.collect(new StreamRecord<>(status.isIdle() ? "idle" : "active"));
  }

  @Override
  public void processRecordAttributes(RecordAttributes attributes) {
    output.collect(new StreamRecord<>(attributes.isBacklog() ? "backlog" : "live"));
  }
}
