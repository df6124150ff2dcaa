package dev.lakestream.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.StoredJson;
import java.util.List;
import java.util.Map;

/** What we add to the index record of a compacted range. */
public record CompactedExtras(long journalPosition, CompactedRange range) {
  static final String KEY = "lakestream.compacted";

  static CompactedExtras parse(String text, String source) {
    return StoredJson.read(text.getBytes(UTF_8), CompactedExtras.class, source);
  }

  public IndexValue toIndexValue() {
    ParquetObject data = range.data();
    IndexValue value =
        new IndexValue(
            data == null ? "" : data.key(),
            IndexValue.FileType.PARQUET,
            true,
            Math.toIntExact(range.endOffset() - range.startOffset()),
            range.payloadBytes(),
            range.payloadBytes(),
            0,
            1,
            List.of(),
            Map.of());
    return IndexChecksum.seal(value, KEY, new String(StoredJson.write(this), UTF_8));
  }
}
