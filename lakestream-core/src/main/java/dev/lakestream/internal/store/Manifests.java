package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Objects that hold lists too long for a metadata record. Gzip also gives them a checksum. */
public final class Manifests {
  private Manifests() {}

  public static void write(Storage storage, String key, Record manifest) {
    storage.objects().put(key, toBytes(manifest));
  }

  public static <T extends Record> T read(Storage storage, String key, Class<T> type) {
    return parse(storage.objects().get(key), type, "manifest " + storage.objects().uri(key));
  }

  public static byte[] toBytes(Record manifest) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      gzip.write(StoredJson.write(manifest));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** {@code source} says where the bytes are from, for errors. */
  public static <T extends Record> T parse(byte[] bytes, Class<T> type, String source) {
    try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return StoredJson.read(gzip.readAllBytes(), type, source);
    } catch (IOException e) {
      throw CORRUPT.error(e, "Cannot read %s: it is damaged. Restore it from a backup.", source);
    }
  }
}
