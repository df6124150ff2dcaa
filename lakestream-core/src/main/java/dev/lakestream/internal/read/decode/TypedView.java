package dev.lakestream.internal.read.decode;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.Reshaping;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The columns that a reader wants of one stream, whose schema may move on while it reads. A column
 * that is dropped becomes null, and one that is widened is given for as long as its values fit.
 */
final class TypedView {
  private final List<Column> wanted;
  private final SchemaVersions versions;
  private final RowDecoder decoder;
  private final ScanListener listener;
  private final int knownVersion;
  private int checkedVersion;

  TypedView(Storage storage, StreamDescriptor stream, List<Column> wanted, ScanListener listener) {
    this.wanted = wanted;
    this.listener = listener;
    this.versions = new SchemaVersions(storage, stream);
    this.decoder = new RowDecoder(versions, stream.option(StreamOptions.REPLAY), wanted);
    this.knownVersion = stream.schema().version();
    this.checkedVersion = knownVersion;
  }

  RowBatch decode(LogSlice slice, int written, RecordBatch records, RowDecoder.Rejects rejects) {
    RowBatch rows =
        narrowing(slice, () -> decoder.decode(slice.partition(), written, records, rejects));
    checkNoneLoosened(slice);
    return rows;
  }

  /**
   * Reads through {@code open}, which is given the columns as a file of that version may have them.
   */
  Batches<RowBatch> read(
      LogSlice slice, int fileVersion, Function<List<Column>, Batches<RowBatch>> open) {
    List<Column> widest = wanted.stream().map(versions.historyTo(fileVersion)::widest).toList();
    checkNoneLoosened(slice);
    Batches<RowBatch> batches = open.apply(widest);
    return widest.equals(wanted)
        ? batches
        : batches.map(batch -> narrowing(slice, () -> narrow(batch, widest)));
  }

  /** By position, since two of the wanted columns may be parts of one. */
  private RowBatch narrow(RowBatch batch, List<Column> widest) {
    List<ValueVector> columns =
        IntStream.range(0, wanted.size())
            .mapToObj(
                i -> Reshaping.values(batch.rows().field(i), widest.get(i).type(), wanted.get(i)))
            .toList();
    return new RowBatch(
        batch.offsets(), StructVector.wrap(columns, batch.size()), batch.logAppendTime());
  }

  private static RowBatch narrowing(LogSlice slice, Supplier<RowBatch> step) {
    try {
      return step.get();
    } catch (ArithmeticException e) {
      throw outdated(
          slice,
          "(" + e.getMessage() + ") was widened, and now has a value that it could not hold");
    }
  }

  /** An engine takes a null where it was promised none for a zero. */
  private void checkNoneLoosened(LogSlice slice) {
    int version = versions.stream().schema().version();
    if (version > checkedVersion) {
      listener.onNewerSchema();
      Set<Integer> loosened = versions.historyTo(version).loosenedSince(knownVersion);
      SchemaHistory.flatten(wanted)
          .filter(field -> loosened.contains(field.id()))
          .findFirst()
          .ifPresent(
              field -> {
                throw outdated(
                    slice,
                    "'" + field.name() + "' was NOT NULL, and has been dropped or made nullable");
              });
      checkedVersion = version;
    }
  }

  private static LakestreamException outdated(LogSlice slice, String change) {
    return LakestreamException.Kind.INVALID.error(
        "Cannot read on in %s, from offset %d: since this read was planned, column %s. Submit the query again, from its checkpoint if it has one.",
        slice.log(), slice.from(), change);
  }
}
