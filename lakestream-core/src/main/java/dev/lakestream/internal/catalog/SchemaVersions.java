package dev.lakestream.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.registry.FramedCodec;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stream's schema versions, for a reader that may meet newer ones than it started with. */
public final class SchemaVersions implements ValueSchemas {
  private final Storage storage;
  private final boolean ignoresOffsets;
  private final Map<Integer, RowCodec> codecs = new HashMap<>();
  private StreamDescriptor stream;
  private @Nullable SchemaHistory history;

  public SchemaVersions(Storage storage, StreamDescriptor stream) {
    this(storage, stream, false);
  }

  /**
   * Judges each record as if it were appended now, wherever it is stored. A schema id that has
   * joined the subject since the record was written is then good.
   */
  public static SchemaVersions asIfAppendedNow(Storage storage, StreamDescriptor stream) {
    return new SchemaVersions(
        storage,
        stream.subject() == null
            ? stream
            : storage.retrying(() -> new SubjectUpdates(storage).catchUp(stream)),
        true);
  }

  private SchemaVersions(Storage storage, StreamDescriptor stream, boolean ignoresOffsets) {
    this.ignoresOffsets = ignoresOffsets;
    this.storage = storage;
    this.stream = stream;
  }

  /** The newest that it has had to load. */
  public StreamDescriptor stream() {
    return stream;
  }

  /** The history as far as that version, or further. */
  public SchemaHistory historyTo(int version) {
    reach(version);
    if (history == null) {
      history = stream.history();
    }
    return history;
  }

  @Override
  public int versionOf(int written, int partition, long offset, BytesVector values, int row) {
    Subject subject = stream.subject();
    if (subject == null) {
      return written;
    }
    int id = FramedCodec.idOf(values.data(), values.start(row), values.length(row));
    if (ignoresOffsets) {
      return subject.schemaVersionOf(id, partition, Long.MAX_VALUE);
    }
    if (!subject.canTell(id, partition, offset)) {
      stream =
          storage.retrying(() -> new SubjectUpdates(storage).decide(stream, id, partition, offset));
      history = null;
      subject = requireNonNull(stream.subject());
    }
    return subject.schemaVersionOf(id, partition, offset);
  }

  @Override
  public List<Column> columns(int version) {
    int known = known(version);
    return stream.schema(known).columns();
  }

  @Override
  public RowCodec codec(int version) {
    int known = known(version);
    return codecs.computeIfAbsent(known, stream::codec);
  }

  /**
   * An attached topic's versions are stored nowhere, so a writer's may mean nothing here. It counts
   * only for tombstones and raw values, for which any will do.
   */
  private int known(int version) {
    if (stream.isAttached()) {
      return Math.min(version, stream.schemas().size());
    }
    reach(version);
    return version;
  }

  /** Loads the stream again if it has no such version yet. */
  public void reach(int version) {
    if (version > stream.schemas().size()) {
      stream = new KnownStreams(storage).withSchema(stream, version);
      history = null;
    }
  }
}
