package dev.lakestream.materialize.internal.files;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.materialize.internal.copy.CopySpec;
import dev.lakestream.materialize.internal.copy.TableLayout;
import dev.lakestream.materialize.internal.copy.VectorRows;
import dev.lakestream.materialize.spi.Layout;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Rows;
import dev.lakestream.materialize.spi.Target;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A target of Parquet files, which commits rows and bookmark at once. A commit of changed keys
 * finds their earlier rows by reading the table's key columns, so that readers never have to.
 */
public final class FileTarget implements Target {
  public static final Set<Materializer.Feature> FEATURES = Set.of(Materializer.Feature.values());

  private final Storage storage;
  private final CopyPolicy policy;
  private final FileTable table;
  private @Nullable Defined defined;
  private @Nullable BatchWriter batch;

  private record Defined(TableLayout layout, CopyFolder folder, Rewriter rewriter) {}

  public FileTarget(CopySpec copy, FileTable table) {
    this.storage = copy.place().storage();
    this.policy = copy.policy();
    this.table = table;
  }

  @Override
  public Optional<String> bookmark() {
    return table.bookmark();
  }

  @Override
  public void define(Layout given) {
    TableLayout layout = (TableLayout) given;
    List<Column> fileColumns = table.define(layout);
    CopyFolder folder =
        new CopyFolder(storage, table.folder(), fileColumns, policy.get(CopyOptions.COMPRESSION));
    defined =
        new Defined(
            layout,
            folder,
            new Rewriter(folder, new RowOrder(layout), policy.get(CopyOptions.TARGET_FILE_SIZE)));
  }

  @Override
  public void write(Rows rows) {
    if (batch == null) {
      Defined now = requireNonNull(defined);
      batch = new BatchWriter(table, now.folder(), now.layout(), now.rewriter().targetBytes());
    }
    batch.add((VectorRows) rows);
  }

  @Override
  public boolean isFull() {
    return batch != null && batch.isFull();
  }

  @Override
  public void commit(String bookmark) {
    FileCommit commit = batch == null ? FileCommit.ofNothing(bookmark) : finish(batch, bookmark);
    batch = null;
    requireNonNull(defined).folder().keepFiles();
    table.commit(commit);
  }

  private FileCommit finish(BatchWriter writer, String bookmark) {
    Defined now = requireNonNull(defined);
    List<TableFile> added = new ArrayList<>();
    Map<TableFile, BitSet> deletes = new LinkedHashMap<>();
    for (BatchWriter.Written written : writer.finish()) {
      added.add(written.file());
      if (!written.superseded().isEmpty()) {
        deletes.put(written.file(), written.superseded());
      }
    }
    KeyChanges keys = writer.keys();
    if (keys != null) {
      deletes.putAll(
          Upkeep.scan(
              storage,
              table.files(true),
              file -> deletesIn(file, keys.findIn(now.folder(), file))));
    }
    if (table.marksDeletes()) {
      return new FileCommit(added, List.of(), deletes, true, bookmark);
    }
    Map<Boolean, List<TableFile>> byNew =
        deletes.keySet().stream().collect(Collectors.partitioningBy(Set.copyOf(added)::contains));
    added.removeIf(deletes::containsKey);
    deletes.forEach(
        (file, dead) ->
            added.addAll(now.rewriter().rewrite(List.of(new Rewriter.Input(file, dead)))));
    now.folder().delete(byNew.getOrDefault(true, List.of()));
    return new FileCommit(added, byNew.getOrDefault(false, List.of()), Map.of(), true, bookmark);
  }

  /** All the file's deleted rows, or none if it gains none. */
  private BitSet deletesIn(TableFile file, BitSet changed) {
    if (!changed.isEmpty()) {
      changed.or(table.deletedRows(file));
    }
    return changed.cardinality() > file.deletedRows() ? changed : new BitSet();
  }

  @Override
  public void maintain(boolean quiet) {
    Defined now = requireNonNull(defined);
    Upkeep upkeep = new Upkeep(table, now.folder(), now.rewriter());
    policy
        .get(CopyOptions.ROW_RETENTION)
        .ifPresent(age -> upkeep.deleteRowsBefore(Math.max(0, storage.now() - age.toMillis())));
    upkeep.rewriteFiles(quiet);
    new Sweeper(storage, table, policy).sweep();
  }

  @Override
  public Optional<String> location() {
    return Optional.of(storage.objects().uri(table.folder()));
  }

  @Override
  public void close() {
    if (batch != null) {
      batch.close();
    }
    if (defined != null) {
      defined.folder().discardFiles();
    }
  }
}
