package dev.lakestream.materialize.internal;

import dev.lakestream.materialize.internal.run.PassFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Fails one pass only at its very end, so that what fails holds up nothing else. */
final class VerdictOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<byte[], Void>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final ArrayList<byte[]> failures = new ArrayList<>();

  @Override
  public void processElement(StreamRecord<byte[]> element) {
    failures.add(element.getValue());
  }

  @Override
  public void endInput() {
    List<PassFailure> all = failures.stream().map(PassFailure::parse).toList();
    if (!all.isEmpty()) {
      throw new SuppressRestartsException(
          all.get(0)
              .kind()
              .error(
                  "%s", all.stream().map(PassFailure::message).collect(Collectors.joining(" "))));
    }
  }
}
