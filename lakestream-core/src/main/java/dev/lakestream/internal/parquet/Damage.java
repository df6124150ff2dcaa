package dev.lakestream.internal.parquet;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import java.util.Objects;
import org.apache.parquet.io.ParquetDecodingException;

/** Sorts the failures of a read into the store's own and damage to the file. */
final class Damage {
  private Damage() {}

  static void require(boolean intact, String cause) {
    if (!intact) {
      throw of(cause);
    }
  }

  static RuntimeException of(String cause) {
    return new ParquetDecodingException(cause);
  }

  static LakestreamException explain(ObjectStore objects, ParquetObject file, Exception failure) {
    if (failure instanceof LakestreamException own && own.kind() != CORRUPT) {
      return own;
    }
    return CORRUPT.error(
        failure,
        "The Parquet file %s is damaged: %s. Restore the object from a backup or an earlier version.",
        objects.uri(file.key()),
        Objects.requireNonNullElse(failure.getMessage(), failure.toString())
            .replaceFirst("\\.$", ""));
  }
}
