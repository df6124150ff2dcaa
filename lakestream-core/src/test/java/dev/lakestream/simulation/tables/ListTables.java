package dev.lakestream.simulation.tables;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.FileChange;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableContents;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.simulation.stores.Link;
import dev.lakestream.simulation.stores.Network;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table format that is a list of snapshots, each a list of files, replaced by compare-and-set.
 */
public final class ListTables implements TableStore {
  private final Map<Name, List<Snapshot>> tables = new HashMap<>();

  private record Name(String incarnation, StreamOptions.TableKind kind, TableRole role) {}

  private record Snapshot(long position, List<ParquetObject> files, long millis) {}

  @Override
  public Set<String> retainedFiles(
      StreamDescriptor stream, StreamOptions.TableKind kind, TableRole role) {
    return named(tables.getOrDefault(new Name(stream.incarnation(), kind, role), List.of()));
  }

  @Override
  public Tables open(Storage storage, Link link) {
    return new Tables(
        storage,
        Stream.of(StreamOptions.TableKind.values())
            .<TableFormat>map(kind -> new Format(kind, storage, link))
            .toList());
  }

  private static TableContents contentsOf(Snapshot snapshot) {
    Map<String, Long> sizes = new HashMap<>();
    Set<String> repeated = new HashSet<>();
    for (ParquetObject file : snapshot.files()) {
      if (sizes.put(file.key(), file.size()) != null) {
        repeated.add(file.key());
      }
    }
    return new TableContents(snapshot.position(), null, sizes, repeated);
  }

  private static Snapshot newest(List<Snapshot> snapshots) {
    return snapshots.get(snapshots.size() - 1);
  }

  private static Set<String> named(List<Snapshot> snapshots) {
    return snapshots.stream()
        .flatMap(one -> one.files().stream())
        .map(ParquetObject::key)
        .collect(Collectors.toSet());
  }

  private final class Format implements TableFormat {
    private final StreamOptions.TableKind kind;
    private final Storage storage;
    private final Link link;

    Format(StreamOptions.TableKind kind, Storage storage, Link link) {
      this.kind = kind;
      this.storage = storage;
      this.link = link;
    }

    @Override
    public StreamOptions.TableKind kind() {
      return kind;
    }

    @Override
    public void checkAvailable(StreamDescriptor stream) {}

    @Override
    public LakeTable openOrCreate(StreamDescriptor stream, TableRole role) {
      Name name = new Name(stream.incarnation(), kind, role);
      List<Snapshot> found = link.read(call("load", name), () -> tables.get(name));
      if (found == null) {
        Fences.check(storage, stream.log(0));
        found =
            link.write(
                call("create", name),
                () ->
                    tables.computeIfAbsent(name, absent -> List.of(new Snapshot(0, List.of(), 0))));
      }
      return new Table(name, found);
    }

    @Override
    public Optional<TableContents> inspect(StreamDescriptor stream, TableRole role) {
      return Optional.ofNullable(tables.get(new Name(stream.incarnation(), kind, role)))
          .map(all -> contentsOf(newest(all)));
    }

    @Override
    public void dropDamaged(StreamDescriptor stream, TableRole role) {
      throw new UnsupportedOperationException("A list is never damaged");
    }

    @Override
    public void drop(StreamDescriptor stream) {
      for (TableRole role : TableRole.values()) {
        Name name = new Name(stream.incarnation(), kind, role);
        if (tables.containsKey(name)) {
          link.write(call("drop", name), () -> tables.remove(name));
        }
      }
    }

    private Network.Call call(String verb, Name name) {
      return new Network.Call("tables", verb + " table", name.toString());
    }

    private final class Table implements LakeTable {
      private final Name name;
      private List<Snapshot> snapshots;

      Table(Name name, List<Snapshot> snapshots) {
        this.name = name;
        this.snapshots = snapshots;
      }

      @Override
      public long position() {
        return newest(snapshots).position();
      }

      @Override
      public Optional<String> foreignCommit() {
        return Optional.empty();
      }

      @Override
      public void apply(FileChange change) {
        List<ParquetObject> files = new ArrayList<>();
        if (change.kind() != FileChange.Kind.REPLACE_ALL) {
          files.addAll(newest(snapshots).files());
        }
        change.removed().forEach(files::remove);
        for (ParquetObject file : change.added()) {
          // As the real formats do, for the file's statistics.
          byte[] unused = storage.objects().get(file.key(), 0, 1);
          files.add(file);
        }
        Snapshot next = new Snapshot(change.position(), files, storage.now());
        commit(Stream.concat(snapshots.stream(), Stream.of(next)).toList());
      }

      @Override
      public Set<String> fetchNamedObjects() {
        return named(snapshots);
      }

      @Override
      public void expire(long beforeMillis) {
        List<Snapshot> kept =
            snapshots.stream()
                .filter(one -> one.millis() >= beforeMillis || one.equals(newest(snapshots)))
                .toList();
        if (!kept.equals(snapshots)) {
          commit(kept);
        }
      }

      private void commit(List<Snapshot> next) {
        List<Snapshot> base = snapshots;
        if (!link.write(call("commit", name), () -> tables.replace(name, base, next))) {
          throw LakestreamException.Kind.UNAVAILABLE.error("Another commit came first");
        }
        snapshots = next;
      }
    }
  }
}
