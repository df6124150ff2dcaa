package dev.lakestream.internal.store;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.limit.Inflation;
import dev.lakestream.internal.limit.Limit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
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

  /** Empty if there is no such object. */
  public static <T extends Record> Optional<T> find(Storage storage, String key, Class<T> type) {
    try {
      return Optional.of(read(storage, key, type));
    } catch (LakestreamException e) {
      if (e.kind() != LakestreamException.Kind.NOT_FOUND) {
        throw e;
      }
      return Optional.empty();
    }
  }

  public static byte[] toBytes(Record manifest) {
    byte[] json = StoredJson.write(manifest);
    Limit.MANIFEST_BYTES.check(json.length, "store a manifest");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      gzip.write(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** {@code source} says where the bytes are from, for errors. */
  public static <T extends Record> T parse(byte[] bytes, Class<T> type, String source) {
    Inflation.Source json;
    try {
      // First the checksum, so that damage is never taken for a newer version.
      json =
          Inflation.checked(
              () -> new GZIPInputStream(new ByteArrayInputStream(bytes)), Limit.MANIFEST_BYTES);
    } catch (IOException e) {
      throw StoredJson.damaged(e, source, e.getMessage());
    }
    return StoredJson.read(json, type, source);
  }
}
