package dev.lakestream.flink.internal.source.split;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.CheckedState;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/** The stored forms of splits and of the enumerator's state. */
public abstract class StateSerializer<S> implements SimpleVersionedSerializer<S> {
  private static final int VERSION = 1;

  public static final StateSerializer<PartitionSplit> SPLIT =
      new StateSerializer<>() {
        @Override
        void write(PartitionSplit split, DataOutputView out) throws IOException {
          writeStream(split.stream(), out);
          out.writeInt(split.log().partition());
          out.writeLong(split.log().logId());
          out.writeLong(split.offset());
          out.writeLong(split.until());
        }

        @Override
        PartitionSplit read(DataInput in) throws IOException {
          StreamRef stream = readStream(in);
          LogRef log = new LogRef(stream.id(), in.readInt(), in.readLong());
          return new PartitionSplit(log, stream.incarnation(), in.readLong(), in.readLong());
        }
      };

  public static final StateSerializer<EnumeratorState> ENUMERATOR =
      new StateSerializer<>() {
        @Override
        void write(EnumeratorState state, DataOutputView out) throws IOException {
          out.writeInt(state.partitions().size());
          for (Map.Entry<StreamRef, Set<Integer>> stream : state.partitions().entrySet()) {
            writeStream(stream.getKey(), out);
            out.writeInt(stream.getValue().size());
            for (int partition : new TreeSet<>(stream.getValue())) {
              out.writeInt(partition);
            }
          }
          out.writeInt(state.unassigned().size());
          for (PartitionSplit split : state.unassigned()) {
            SPLIT.write(split, out);
          }
        }

        @Override
        EnumeratorState read(DataInput in) throws IOException {
          Map<StreamRef, Set<Integer>> partitions = new HashMap<>();
          for (int left = in.readInt(); left > 0; left--) {
            Set<Integer> numbers = new HashSet<>();
            partitions.put(readStream(in), numbers);
            for (int unread = in.readInt(); unread > 0; unread--) {
              numbers.add(in.readInt());
            }
          }
          List<PartitionSplit> unassigned = new ArrayList<>();
          for (int left = in.readInt(); left > 0; left--) {
            unassigned.add(SPLIT.read(in));
          }
          return new EnumeratorState(partitions, unassigned);
        }
      };

  abstract void write(S state, DataOutputView out) throws IOException;

  abstract S read(DataInput in) throws IOException;

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(S state) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(128);
    write(state, out);
    return CheckedState.seal(out.getCopyOfBuffer());
  }

  @Override
  public S deserialize(int version, byte[] bytes) {
    return CheckedState.read(
        version, VERSION, bytes, "the state of a Lakestream source", this::read);
  }

  private static void writeStream(StreamRef stream, DataOutputView out) throws IOException {
    out.writeUTF(stream.id().toString());
    out.writeUTF(stream.incarnation());
  }

  private static StreamRef readStream(DataInput in) throws IOException {
    return new StreamRef(StreamId.parse(in.readUTF()), in.readUTF());
  }
}
