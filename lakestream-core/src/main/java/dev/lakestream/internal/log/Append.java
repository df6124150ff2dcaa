package dev.lakestream.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.StoredJson;
import java.util.List;
import java.util.Map;

/**
 * Where and when a WAL object entered a log. Compacted files keep these in their footers, because a
 * second copy of the object may still arrive after the first has left the index.
 */
public record Append(String location, long baseOffset, long createdMillis) {
  private static final String FOOTER_KEY = "lakestream.appends";

  private record Footer(List<Append> appends) {}

  public static Append of(IndexRecord record) {
    return new Append(record.location(), record.baseOffset(), record.createdMillis());
  }

  public static Map<String, String> toFooter(List<Append> appends) {
    return Map.of(FOOTER_KEY, new String(StoredJson.write(new Footer(appends)), UTF_8));
  }

  public static List<Append> fetchAll(ObjectStore objects, CompactedRange range) {
    if (range.files().isEmpty()) {
      return List.of();
    }
    ParquetObject file = range.files().get(0);
    String footer = ParquetFooters.metadata(objects, file).getOrDefault(FOOTER_KEY, "");
    return StoredJson.read(
            footer.getBytes(UTF_8), Footer.class, "the footer of " + objects.uri(file.key()))
        .appends();
  }
}
