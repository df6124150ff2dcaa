package dev.lakestream.internal.store.local;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Objects as files under a folder, safe across processes.
 *
 * <p>Content goes through {@code java.io}. A {@code FileChannel} would close when its thread is
 * interrupted, and would keep a direct buffer per thread as large as the largest object.
 */
public final class LocalObjectStore implements ObjectStore {
  private static final String STAGING_FOLDER = ".uploads";
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);
  private static final Duration SWEEP_EVERY = Duration.ofHours(1);
  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  // The JDK reads through a native buffer as large as the call. This much stays in the CPU's cache.
  private static final int READ_BYTES = 64 << 10;

  private final Path root;
  private final Path staging;
  private final DurableFolders folders;
  private final AtomicLong nextSweepMillis = new AtomicLong();

  /** Creates nothing before the first write. */
  public LocalObjectStore(Path root) {
    this.root = root.toAbsolutePath().normalize();
    this.staging = this.root.resolve(STAGING_FOLDER);
    this.folders = new DurableFolders(this.root);
  }

  @Override
  public Upload create(String key) {
    return startUpload(key);
  }

  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    try (LocalUpload upload = startUpload(key)) {
      upload.write(content, 0, content.length);
      return upload.commitIfAbsent() || Arrays.equals(get(key), content);
    }
  }

  private LocalUpload startUpload(String key) {
    Path target = resolve(key);
    try {
      folders.create(staging);
      long now = System.currentTimeMillis();
      long due = nextSweepMillis.get();
      if (now >= due && nextSweepMillis.compareAndSet(due, now + SWEEP_EVERY.toMillis())) {
        removeAbandonedUploads();
      }
      return new LocalUpload(staging.resolve(UUID.randomUUID().toString()), target, folders);
    } catch (IOException e) {
      throw failure("write", key, e);
    }
  }

  @Override
  public byte[] get(String key) {
    try (RandomAccessFile file = open(key)) {
      long size = file.length();
      if (size > MAX_ARRAY_LENGTH) {
        throw CORRUPT.error("Object %s has %d bytes, too many to read whole.", uri(key), size);
      }
      return read(file, (int) size);
    } catch (IOException e) {
      throw failure("read", key, e);
    }
  }

  @Override
  public byte[] get(String key, long position, int length) {
    try (RandomAccessFile file = open(key)) {
      long size = file.length();
      if (position < 0 || length < 0 || position > size - length) {
        throw CORRUPT.error(
            "Object %s has %d bytes, so it cannot hold %d bytes at position %d.",
            uri(key), size, length, position);
      }
      file.seek(position);
      return read(file, length);
    } catch (IOException e) {
      throw failure("read", key, e);
    }
  }

  @Override
  public OptionalLong findSize(String key) {
    try {
      BasicFileAttributes found = Files.readAttributes(resolve(key), BasicFileAttributes.class);
      return found.isRegularFile() ? OptionalLong.of(found.size()) : OptionalLong.empty();
    } catch (NoSuchFileException e) {
      return OptionalLong.empty();
    } catch (IOException e) {
      throw failure("read", key, e);
    }
  }

  @Override
  public List<Listed> list(String folder) {
    try {
      return walk(resolveFolder(folder));
    } catch (IOException e) {
      throw failure("list", folder, e);
    }
  }

  @Override
  public List<String> listFolders(String folder) {
    try (Stream<Path> children = Files.list(resolveFolder(folder))) {
      return children
          .filter(child -> Files.isDirectory(child) && !child.equals(staging))
          .map(child -> root.relativize(child).toString())
          .toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    } catch (IOException e) {
      throw failure("list", folder, e);
    }
  }

  /** Removes the folders that this empties too, since the WAL has one for each second. */
  @Override
  public void delete(String key) {
    try {
      if (findSize(key).isPresent()) {
        Files.deleteIfExists(resolve(key));
        folders.removeEmptyAbove(resolve(key));
      }
    } catch (IOException e) {
      throw failure("delete", key, e);
    }
  }

  /** Not percent-encoded, because Hadoop and PyIceberg take the path literally. */
  @Override
  public String uri(String key) {
    return "file://" + resolveFolder(key) + (key.endsWith("/") ? "/" : "");
  }

  @Override
  public void close() {}

  private RandomAccessFile open(String key) throws IOException {
    Path path = resolve(key);
    // java.io throws the same exception for a missing file as for a forbidden one.
    if (findSize(key).isPresent()) {
      try {
        return new RandomAccessFile(path.toFile(), "r");
      } catch (FileNotFoundException e) {
        if (!Files.notExists(path)) {
          throw e;
        }
      }
    }
    throw NOT_FOUND.error("Object %s does not exist.", uri(key));
  }

  private static byte[] read(RandomAccessFile file, int length) throws IOException {
    byte[] content = new byte[length];
    for (int done = 0; done < length; done += Math.min(READ_BYTES, length - done)) {
      file.readFully(content, done, Math.min(READ_BYTES, length - done));
    }
    return content;
  }

  private List<Listed> walk(Path start) throws IOException {
    List<Listed> found = new ArrayList<>();
    var visitor =
        new SimpleFileVisitor<Path>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            boolean hidden = folder.equals(staging) && !start.equals(staging);
            return hidden ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile() && !file.equals(start)) {
              String key = root.relativize(file).toString();
              long modified = attributes.lastModifiedTime().toMillis();
              found.add(new Listed(key, attributes.size(), modified));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE; // Never written, or deleted during the walk.
            }
            throw e;
          }
        };
    Files.walkFileTree(start, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, visitor);
    return found;
  }

  /** No listing shows what a killed writer staged, so no other clean-up would find it. */
  private void removeAbandonedUploads() throws IOException {
    long cutoff = System.currentTimeMillis() - ABANDONED_AFTER.toMillis();
    for (Listed upload : walk(staging)) {
      if (upload.modifiedMillis() < cutoff) {
        Files.deleteIfExists(root.resolve(upload.key()));
      }
    }
  }

  private Path resolveFolder(String folder) {
    if (folder.isEmpty()) {
      return root;
    }
    return resolve(folder.endsWith("/") ? folder.substring(0, folder.length() - 1) : folder);
  }

  private Path resolve(String key) {
    for (String part : key.split("/", -1)) {
      if (part.isEmpty() || part.equals(".") || part.equals("..")) {
        throw invalidKey(key, "use a relative path with no empty, '.' or '..' part");
      }
    }
    try {
      Path path = root.resolve(key);
      if (path.startsWith(staging)) {
        throw invalidKey(key, "the folder " + STAGING_FOLDER + " is reserved");
      }
      return path;
    } catch (InvalidPathException e) {
      throw invalidKey(key, e.getReason());
    }
  }

  private LakestreamException invalidKey(String key, String reason) {
    return INVALID.error("'%s' is not an object key under %s: %s.", key, root, reason);
  }

  private LakestreamException failure(String action, String key, IOException cause) {
    return UNAVAILABLE.error(cause, "Cannot %s %s: %s", action, uri(key), cause);
  }
}
