package dev.lakestream.internal.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** Finds every file that an Iceberg table's metadata and snapshots name. */
public final class NamedFiles {
  private static final List<String> PATH = List.of("file_path");

  private NamedFiles() {}

  public static Set<String> of(Table table) {
    Set<String> named = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
    named.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    for (Snapshot snapshot : table.snapshots()) {
      named.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (named.add(manifest.path())) {
          addFiles(table, manifest, named);
        }
      }
    }
    return named;
  }

  private static void addFiles(Table table, ManifestFile manifest, Set<String> named) {
    try (CloseableIterable<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs()).select(PATH)
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()).select(PATH)) {
      files.forEach(file -> named.add(file.location()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
