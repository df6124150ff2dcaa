package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's metadata files in our object store, which makes them atomic and durable and needs no
 * Hadoop file system. Each file is fetched whole.
 */
public final class ObjectStoreFileIo implements FileIO {
  private static final long serialVersionUID = 1L;

  static final Handover<ObjectStore> STORES = new Handover<>("lakestream.store");

  private transient @Nullable ObjectStore objects;

  /** Lets a deserialized copy find the store, as in the tasks of a Spark in this process. */
  private final HashMap<String, String> ticket = new HashMap<>();

  public ObjectStoreFileIo(ObjectStore objects) {
    this.objects = objects;
  }

  /** For catalogs that take only a class name. They call {@link #initialize} next. */
  public ObjectStoreFileIo() {}

  @Override
  public void initialize(Map<String, String> properties) {
    objects = STORES.find(properties);
    STORES.offer(objects, ticket);
  }

  @Override
  public InputFile newInputFile(String location) {
    return new File(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new File(location);
  }

  /**
   * Iceberg deletes the manifests of a commit that it takes for failed, but a resent commit can
   * conflict with its own first copy. So they are left to the cleaner.
   */
  @Override
  public void deleteFile(String location) {
    if (!location.endsWith(".avro")) {
      objects().delete(key(location));
    }
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private ObjectStore objects() {
    if (objects == null && !ticket.isEmpty()) {
      objects = STORES.find(ticket);
    }
    return requireNonNull(objects, "This FileIO works only in the process that opened its catalog");
  }

  private String key(String location) {
    String root = objects().uri("");
    if (!location.startsWith(root + "/")) {
      throw new OutsideWarehouseException(location, root);
    }
    return location.substring(root.length() + 1);
  }

  /** A kind of "not found", because Iceberg tries a read again for over a minute on all else. */
  static final class OutsideWarehouseException extends NotFoundException {
    private static final long serialVersionUID = 1L;

    OutsideWarehouseException(String location, String root) {
      super("%s is outside warehouse %s", location, root);
    }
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
      return objects().findSize(key(location)).isPresent();
    }

    @Override
    public long getLength() {
      return objects()
          .findSize(key(location))
          .orElseThrow(() -> new NotFoundException("%s does not exist", location));
    }

    @Override
    public SeekableInputStream newStream() {
      try {
        return new InMemoryInputFile(location, objects().get(key(location))).newStream();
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
        objects().put(key, bytes.toByteArray());
      }
    }
  }
}
