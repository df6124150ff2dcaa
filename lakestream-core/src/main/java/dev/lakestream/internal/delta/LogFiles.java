package dev.lakestream.internal.delta;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The object store as Kernel sees it: a path is a key with a slash in front. Kernel reads the same
 * log files for each question, so each is fetched once, whole, and kept as long as this object.
 */
final class LogFiles implements FileIO {
  private final ObjectStore objects;
  private final Map<String, byte[]> contents = new HashMap<>();

  LogFiles(ObjectStore objects) {
    this.objects = objects;
  }

  static String path(String key) {
    return "/" + key;
  }

  private static String key(String path) {
    return path.substring(1);
  }

  byte[] read(String path) throws FileNotFoundException {
    try {
      return contents.computeIfAbsent(path, unread -> objects.get(key(unread)));
    } catch (LakestreamException e) {
      if (e.kind() == NOT_FOUND) {
        throw new FileNotFoundException(e.getMessage());
      }
      throw e;
    }
  }

  /** Whether the store still has the file, as it was when it was read or written here. */
  boolean isUnchanged(String path) throws FileNotFoundException {
    byte[] known = read(path);
    contents.remove(path);
    return Arrays.equals(known, read(path));
  }

  /** Of those who race to create a file, one succeeds. This is what makes a commit atomic. */
  void create(String path, byte[] content) throws FileAlreadyExistsException {
    if (!objects.putIfAbsent(key(path), content)) {
      throw new FileAlreadyExistsException(
          objects.uri(key(path)), null, "another writer was first");
    }
    contents.put(path, content);
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) {
    String folder = key(path.substring(0, path.lastIndexOf('/')));
    return Utils.toCloseableIterator(
        objects.list(folder).stream()
            .filter(found -> found.key().lastIndexOf('/') == folder.length())
            .map(found -> FileStatus.of(path(found.key()), found.size(), found.modifiedMillis()))
            .filter(file -> file.getPath().compareTo(path) >= 0)
            .sorted(Comparator.comparing(FileStatus::getPath))
            .iterator());
  }

  @Override
  public FileStatus getFileStatus(String path) throws IOException {
    try (CloseableIterator<FileStatus> files = listFrom(path)) {
      FileStatus first = files.hasNext() ? files.next() : null;
      if (first == null || !first.getPath().equals(path)) {
        throw new FileNotFoundException(objects.uri(key(path)));
      }
      return first;
    }
  }

  @Override
  public String resolvePath(String path) {
    return path;
  }

  /** A folder exists as soon as an object is in it. */
  @Override
  public boolean mkdirs(String path) {
    return true;
  }

  @Override
  public InputFile newInputFile(String path, long size) {
    return new LogFile(path);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new LogFile(path);
  }

  @Override
  public boolean delete(String path) {
    objects.delete(key(path));
    contents.remove(path);
    return true;
  }

  @Override
  public Optional<String> getConf(String name) {
    return Optional.empty();
  }

  @Override
  public void copyFileAtomically(String from, String to, boolean overwrite) throws IOException {
    write(to, read(from), overwrite);
  }

  private void write(String path, byte[] content, boolean overwrite) throws IOException {
    if (overwrite) {
      objects.put(key(path), content);
      contents.put(path, content);
    } else {
      create(path, content);
    }
  }

  private final class LogFile implements InputFile, OutputFile {
    private final String path;

    LogFile(String path) {
      this.path = path;
    }

    @Override
    public String path() {
      return path;
    }

    @Override
    public long length() throws IOException {
      return read(path).length;
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      return new Content(read(path));
    }

    @Override
    public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
        throws IOException {
      write(path, (String.join("\n", lines.toInMemoryList()) + "\n").getBytes(UTF_8), overwrite);
    }

    @Override
    public PositionOutputStream create(boolean atomic) {
      throw new UnsupportedOperationException("Log files are written whole: " + path);
    }
  }

  private static final class Content extends SeekableInputStream {
    private final long size;
    private final ByteArrayInputStream bytes;

    Content(byte[] content) {
      size = content.length;
      bytes = new ByteArrayInputStream(content);
    }

    @Override
    public long getPos() {
      return size - bytes.available();
    }

    @Override
    public void seek(long position) throws IOException {
      bytes.reset();
      bytes.skipNBytes(position);
    }

    @Override
    public int read() {
      return bytes.read();
    }

    @Override
    public int read(byte[] target, int start, int length) {
      return bytes.read(target, start, length);
    }

    @Override
    public void readFully(byte[] target, int start, int length) throws EOFException {
      if (bytes.readNBytes(target, start, length) < length) {
        throw new EOFException();
      }
    }
  }
}
