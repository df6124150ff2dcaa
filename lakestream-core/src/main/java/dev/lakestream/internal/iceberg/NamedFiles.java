package dev.lakestream.internal.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** Finds every file that an Iceberg table's metadata and snapshots name. */
final class NamedFiles {
  private NamedFiles() {}

  static Set<String> of(Table table) {
    Set<String> named = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
    named.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    for (Snapshot snapshot : table.snapshots()) {
      named.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (named.add(manifest.path()) && manifest.content() == ManifestContent.DATA) {
          addDataFiles(table, manifest, named);
        }
      }
    }
    return named;
  }

  private static void addDataFiles(Table table, ManifestFile manifest, Set<String> named) {
    try (CloseableIterable<String> paths =
        ManifestFiles.readPaths(manifest, table.io(), table.specs())) {
      paths.forEach(named::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
