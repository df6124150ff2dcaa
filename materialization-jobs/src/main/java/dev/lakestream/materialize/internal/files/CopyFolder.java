package dev.lakestream.materialize.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.parquet.PageCompression;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** The objects of one table. It deletes the files that it began, unless it is told to keep them. */
public final class CopyFolder {
  private static final String ID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  private static final Pattern OWN_FILE =
      Pattern.compile(".*/data/lakestream-" + ID + "\\.parquet");
  private static final int LONGEST_NAME = 100;

  private final Storage storage;
  private final String folder;
  private final List<Column> columns;
  private final PageCompression compression;
  private final List<String> uncommitted = new ArrayList<>();

  CopyFolder(Storage storage, String folder, List<Column> columns, PageCompression compression) {
    this.storage = storage;
    this.folder = folder;
    this.columns = columns;
    this.compression = compression;
  }

  /** Where a format keeps a table of that name. No name can leave the folder, or take another's. */
  public static String keyOf(String format, TableTemplate.Name name) {
    return "copies/" + format + "/" + segment(name.namespace()) + "/" + segment(name.table());
  }

  private static String segment(String name) {
    if (name.matches("[A-Za-z0-9][A-Za-z0-9_-]*") && name.length() <= LONGEST_NAME) {
      return name;
    }
    String plain = name.replaceAll("[^A-Za-z0-9_-]", "_");
    return "x"
        + plain.substring(0, Math.min(plain.length(), LONGEST_NAME))
        + "."
        + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
  }

  public static String newFileKey(Storage storage, String folder) {
    return folder + "/data/lakestream-" + storage.newId() + ".parquet";
  }

  /** Whether the key, or address, is one that {@link #newFileKey} gives. */
  public static boolean isOwnFile(String key) {
    return OWN_FILE.matcher(key).matches();
  }

  Storage storage() {
    return storage;
  }

  List<Column> columns() {
    return columns;
  }

  ParquetVectorWriter create() {
    String key = newFileKey(storage, folder);
    uncommitted.add(key);
    return new ParquetVectorWriter(storage.objects(), key, columns, compression);
  }

  /** It fetches on the calling thread, which may thus be one of the storage's. */
  ParquetVectorReader read(TableFile file, List<Column> wanted) {
    return ParquetVectorReader.ofAllRows(storage.objects(), Runnable::run, file.object(), wanted);
  }

  /** Call it before a commit: one that seems to fail may still have named them. */
  void keepFiles() {
    uncommitted.clear();
  }

  void delete(List<TableFile> neverCommitted) {
    neverCommitted.forEach(file -> storage.objects().delete(file.object().key()));
  }

  void discardFiles() {
    uncommitted.forEach(storage.objects()::delete);
    uncommitted.clear();
  }
}
