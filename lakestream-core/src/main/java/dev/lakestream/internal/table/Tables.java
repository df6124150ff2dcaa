package dev.lakestream.internal.table;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamTables;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.stream.Stream;

/** A warehouse's tables, in all formats. */
public record Tables(Storage storage, List<TableFormat> formats) implements StreamTables {
  public List<TableFormat> enabled(StreamDescriptor stream) {
    return formats.stream().filter(format -> format.isEnabled(stream)).toList();
  }

  /** Each of the stream's tables. */
  public List<LakeTable> open(StreamDescriptor stream) {
    return enabled(stream).stream()
        .flatMap(
            format -> Stream.of(TableRole.values()).map(role -> format.openOrCreate(stream, role)))
        .toList();
  }

  /** Makes each table hold the stream's files and no others, whatever outsiders have done to it. */
  public void rebuild(StreamDescriptor stream) {
    enabled(stream).forEach(format -> new TableFollower(storage, format).rebuild(stream));
  }

  /** A table that is left behind would come to name files that have been deleted. */
  public void dropSwitchedOff(StreamDescriptor stream) {
    formats.stream()
        .filter(format -> !format.isEnabled(stream))
        .forEach(format -> format.drop(stream));
  }

  @Override
  public void checkAvailable(StreamDescriptor stream) {
    enabled(stream).forEach(format -> format.checkAvailable(stream));
  }

  @Override
  public void update(StreamDescriptor stream) {
    dropSwitchedOff(stream);
    List<LakeTable> unused = open(stream);
  }

  @Override
  public void drop(StreamDescriptor stream) {
    formats.forEach(format -> format.drop(stream));
  }
}
