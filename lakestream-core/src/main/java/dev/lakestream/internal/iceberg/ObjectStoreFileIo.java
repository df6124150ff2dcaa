package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Iceberg's metadata files in our object store, which makes them atomic and durable and needs no
 * Hadoop file system. Each file is fetched whole.
 */
final class ObjectStoreFileIo implements FileIO {
  private static final long serialVersionUID = 1L;

  private final transient ObjectStore objects;

  ObjectStoreFileIo(ObjectStore objects) {
    this.objects = objects;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new File(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new File(location);
  }

  @Override
  public void deleteFile(String location) {
    objects.delete(key(location));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private String key(String location) {
    String root = objects.uri("");
    if (!location.startsWith(root)) {
      throw INVALID.error(
          "Cannot use the Iceberg file %s: it is outside warehouse %s. If the warehouse was moved, move it back, or remove the table from its Iceberg catalog so that it is built again.",
          location, root);
    }
    return location.substring(root.length()).replaceFirst("^/", "");
  }

  private final class File implements InputFile, OutputFile {
    private final String location;

    File(String location) {
      this.location = location;
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public boolean exists() {
      return objects.findSize(key(location)).isPresent();
    }

    @Override
    public long getLength() {
      return objects
          .findSize(key(location))
          .orElseThrow(() -> new NotFoundException("%s does not exist", location));
    }

    @Override
    public SeekableInputStream newStream() {
      try {
        return new InMemoryInputFile(location, objects.get(key(location))).newStream();
      } catch (LakestreamException e) {
        throw e.kind() == NOT_FOUND ? new NotFoundException(e, "%s does not exist", location) : e;
      }
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }

    /** Iceberg's file names are random, so there is never one to protect. */
    @Override
    public PositionOutputStream create() {
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return new Output(key(location));
    }
  }

  private final class Output extends PositionOutputStream {
    private final String key;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private boolean closed;

    Output(String key) {
      this.key = key;
    }

    @Override
    public long getPos() {
      return bytes.size();
    }

    @Override
    public void write(int oneByte) {
      bytes.write(oneByte);
    }

    @Override
    public void write(byte[] source, int start, int length) {
      bytes.write(source, start, length);
    }

    @Override
    public void close() {
      if (!closed) {
        closed = true;
        objects.put(key, bytes.toByteArray());
      }
    }
  }
}
