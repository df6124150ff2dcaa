package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableContents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Reads which files an Iceberg table holds, and tells damage from a catalog or store that fails.
 */
final class IcebergContents {
  private static final List<String> FILE_COLUMNS = List.of("file_path", "file_size_in_bytes");

  private IcebergContents() {}

  /** Only a file in the table's own metadata folder counts as damaged. */
  static Optional<Table> load(String metadataFolder, Supplier<Optional<Table>> loader) {
    try {
      return loader.get();
    } catch (RuntimeException e) {
      boolean damaged =
          causes(e)
                  .anyMatch(
                      c -> c instanceof NotFoundException || c instanceof JsonProcessingException)
              && causes(e).anyMatch(c -> String.valueOf(c.getMessage()).contains(metadataFolder));
      throw damaged ? damage(e) : e;
    }
  }

  static TableContents read(Storage storage, TableIdentifier identifier, Table table) {
    IcebergTable state = new IcebergTable(storage, identifier, table);
    String root = storage.objects().uri("") + "/";
    Map<String, Long> sizes = new HashMap<>();
    Set<String> repeated = new HashSet<>();
    Snapshot current = table.currentSnapshot();
    try {
      for (ManifestFile manifest :
          current == null ? List.<ManifestFile>of() : current.dataManifests(table.io())) {
        try (CloseableIterable<DataFile> files =
            ManifestFiles.read(manifest, table.io(), table.specs()).select(FILE_COLUMNS)) {
          for (DataFile file : files) {
            String uri = file.location();
            String key = uri.startsWith(root) ? uri.substring(root.length()) : uri;
            if (sizes.put(key, file.fileSizeInBytes()) != null) {
              repeated.add(key);
            }
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      // Our own store says when it fails, so all else is the bytes' fault. Another FileIO does not.
      boolean damaged =
          causes(e).anyMatch(NotFoundException.class::isInstance)
              || (table.io() instanceof ObjectStoreFileIo
                  && causes(e).noneMatch(LakestreamException.class::isInstance));
      throw damaged ? damage(e) : e;
    }
    return new TableContents(state.position(), state.foreignCommit().orElse(null), sizes, repeated);
  }

  private static LakestreamException damage(RuntimeException failure) {
    return CORRUPT.error(
        failure, "Its metadata is incomplete or damaged: %s", failure.getMessage());
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
  }
}
