package dev.lakestream.internal.store.local;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Creates folders, at or under an absolute root, so that they survive a power cut. */
final class DurableFolders {
  private static final int MAX_REMEMBERED = 4096;

  private final Path root;
  private final Set<Path> synced = ConcurrentHashMap.newKeySet();

  DurableFolders(Path root) {
    this.root = root;
  }

  void create(Path folder) throws IOException {
    // That a folder exists is not enough: whoever made it may not have synced it yet.
    boolean trusted = synced.contains(folder) || !folder.startsWith(root);
    Path parent = folder.getParent();
    if (parent == null || (trusted && Files.isDirectory(folder))) {
      return;
    }
    create(parent);
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    sync(parent);
    if (synced.size() >= MAX_REMEMBERED) {
      synced.clear();
    }
    synced.add(folder);
  }

  /** An upload that was about to enter one of them makes it again. */
  void removeEmptyAbove(Path file) throws IOException {
    try {
      // Deleting a link would succeed whatever is behind it.
      for (Path folder = file.getParent();
          folder != null && !folder.equals(root) && !Files.isSymbolicLink(folder);
          folder = folder.getParent()) {
        synced.remove(folder);
        Files.deleteIfExists(folder);
      }
    } catch (FileSystemException e) {
      // It is not empty, or not ours to remove, as a mount point is.
    }
  }

  /** Makes the names in a folder durable. */
  static void sync(Path folder) throws IOException {
    // Unlike a FileChannel, this channel does not close when its thread is interrupted.
    try (var channel = AsynchronousFileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }
}
