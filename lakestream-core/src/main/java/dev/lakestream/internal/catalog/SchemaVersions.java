package dev.lakestream.internal.catalog;

import dev.lakestream.internal.codec.RowCodec;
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
  private final Map<Integer, RowCodec> codecs = new HashMap<>();
  private StreamDescriptor stream;
  private @Nullable SchemaHistory history;

  public SchemaVersions(Storage storage, StreamDescriptor stream) {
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
  public int versionOf(int written, BytesVector values, int row) {
    return written;
  }

  @Override
  public List<Column> columns(int version) {
    reach(version);
    return stream.schema(version).columns();
  }

  @Override
  public RowCodec codec(int version) {
    reach(version);
    return codecs.computeIfAbsent(version, stream::codec);
  }

  /** Loads the stream again if it has no such version yet. */
  public void reach(int version) {
    if (version > stream.schemas().size()) {
      stream = storage.retrying(() -> OwnedStreams.reload(storage, stream.ref(), version));
      history = null;
    }
  }
}
