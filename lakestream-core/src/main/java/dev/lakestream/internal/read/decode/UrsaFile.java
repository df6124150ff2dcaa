package dev.lakestream.internal.read.decode;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.internal.limit.Inflation;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.store.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;

/**
 * A Parquet file that Ursa's compactor wrote: one row for each entry, and no offsets.
 *
 * @param lastOffset inclusive
 */
public record UrsaFile(String key, long lastOffset) {
  private static final String FILE_LIST = "CompactedObjectFileIndex";
  private static final int END_OF_BLOCKS = Integer.MAX_VALUE;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The files of an index record, in offset order. */
  public static List<UrsaFile> listedIn(IndexRecord record, String folder) {
    List<UrsaFile> files = new ArrayList<>();
    String list = record.value().extras().getOrDefault(FILE_LIST, "");
    try (DataInputStream items =
        new DataInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(list)))) {
      while (items.available() > 0) {
        long lastOffset = items.readLong();
        files.add(
            new UrsaFile(
                folder + "/" + new String(items.readNBytes(items.readInt()), UTF_8), lastOffset));
      }
    } catch (IOException | IllegalArgumentException e) {
      throw CORRUPT.error(
          e,
          "The file list in index record %s is damaged. Restore the metadata store from a backup.",
          record.key().toKey().path());
    }
    return files;
  }

  /** From each entry's base offset to its row, as the companion object beside the file has it. */
  NavigableMap<Long, Long> fetchRows(ObjectStore objects) {
    String companion = key.replaceFirst("\\.parquet$", ".index");
    byte[] bytes = objects.get(companion);
    Inflation.Source content = () -> new GZIPInputStream(new ByteArrayInputStream(bytes));
    try (DataInputStream in =
        new DataInputStream(Inflation.checked(content, Limit.MANIFEST_BYTES).open())) {
      for (int length = in.readInt(); length != END_OF_BLOCKS; length = in.readInt()) {
        in.skipNBytes(length);
      }
      in.skipNBytes(Integer.BYTES);

      TreeMap<Long, Long> rows = JSON.readValue((InputStream) in, new TypeReference<>() {});
      if (rows == null || rows.values().stream().anyMatch(row -> row == null || row < 0)) {
        throw new IOException("it does not map offsets to rows");
      }
      return rows;
    } catch (IOException e) {
      throw CORRUPT.error(
          e, "The companion file %s is damaged. Restore it from a backup.", objects.uri(companion));
    }
  }
}
