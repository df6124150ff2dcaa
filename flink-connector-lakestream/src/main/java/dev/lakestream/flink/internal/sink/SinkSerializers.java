package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.CheckedState;
import dev.lakestream.internal.transaction.PreparedCommit;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** The sink's state as savepoints hold it. A change needs a new version beside the old. */
final class SinkSerializers {
  private static final int VERSION = 1;

  private SinkSerializers() {}

  static final class ForWriterState implements SimpleVersionedSerializer<WriterState> {
    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(WriterState state) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(256);
      writeUuid(state.lineage(), out);
      out.writeLong(state.nextSequence());
      out.writeInt(state.namedStreams().size());
      for (StreamRef stream : state.namedStreams()) {
        writeStream(stream, out);
      }
      return CheckedState.seal(out.getCopyOfBuffer());
    }

    @Override
    public WriterState deserialize(int version, byte[] bytes) {
      return open(version, bytes, ForWriterState::read);
    }

    private static WriterState read(DataInput in) throws IOException {
      UUID lineage = readUuid(in);
      long nextSequence = in.readLong();
      List<StreamRef> streams = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        streams.add(readStream(in));
      }
      return new WriterState(lineage, nextSequence, streams);
    }
  }

  static final class ForCommittable implements SimpleVersionedSerializer<Committable> {
    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(Committable committable) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(256);
      writeStream(committable.commit().stream(), out);
      out.writeUTF(committable.commit().stagingId());
      out.writeBoolean(committable.superseded());
      UUID decision = committable.decision();
      out.writeBoolean(decision != null);
      if (decision != null) {
        writeUuid(decision, out);
      }
      return CheckedState.seal(out.getCopyOfBuffer());
    }

    @Override
    public Committable deserialize(int version, byte[] bytes) {
      return open(version, bytes, ForCommittable::read);
    }

    private static Committable read(DataInput in) throws IOException {
      PreparedCommit commit = new PreparedCommit(readStream(in), in.readUTF());
      boolean superseded = in.readBoolean();
      return new Committable(commit, in.readBoolean() ? readUuid(in) : null, superseded);
    }
  }

  private static void writeStream(StreamRef stream, DataOutput out) throws IOException {
    out.writeUTF(stream.id().toString());
    out.writeUTF(stream.incarnation());
  }

  private static <T> T open(int version, byte[] bytes, CheckedState.Reader<T> reader) {
    return CheckedState.read(version, VERSION, bytes, "the state of a Lakestream sink", reader);
  }

  private static StreamRef readStream(DataInput in) throws IOException {
    return new StreamRef(StreamId.parse(in.readUTF()), in.readUTF());
  }

  private static void writeUuid(UUID uuid, DataOutput out) throws IOException {
    out.writeLong(uuid.getMostSignificantBits());
    out.writeLong(uuid.getLeastSignificantBits());
  }

  private static UUID readUuid(DataInput in) throws IOException {
    return new UUID(in.readLong(), in.readLong());
  }
}
