package dev.lakestream.spark.internal.write;

import dev.lakestream.internal.transaction.StagedOutput;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** What a task attempt has staged. It holds only bytes, since Kryo cannot copy Java records. */
final class TaskOutput implements WriterCommitMessage {
  private static final long serialVersionUID = 1L;

  private final byte[][] outputs;

  TaskOutput(List<StagedOutput> outputs) {
    this.outputs = outputs.stream().map(StagedOutput::toBytes).toArray(byte[][]::new);
  }

  Stream<StagedOutput> outputs() {
    return Arrays.stream(outputs).map(StagedOutput::fromBytes);
  }
}
