package dev.lakestream.materialize.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.CopyShape;
import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The records of one commit that a copy cannot take, dealt with as its option on-error says. */
final class RejectedRecords implements VectorRows.Rejects {
  private static final Logger LOG = LoggerFactory.getLogger(RejectedRecords.class);
  private static final int MOST_IN_ONE_COMMIT = 50_000;
  private static final int LONGEST_REASON = 500;

  private final Targets targets;
  private final StreamDescriptor stream;
  private final CopyPolicy policy;
  private final CopyOptions.OnError onError;
  private final Map<Integer, NavigableMap<Long, String>> reasons = new TreeMap<>();
  private long count;

  RejectedRecords(Targets targets, StreamDescriptor stream, CopyPolicy policy) {
    this.targets = targets;
    this.stream = stream;
    this.policy = policy;
    this.onError = policy.get(CopyOptions.ON_ERROR);
  }

  @Override
  public void add(int partition, long offset, String reason) {
    count++;
    String shown = reason.substring(0, Math.min(reason.length(), LONGEST_REASON));
    switch (onError) {
      case DEAD_LETTER ->
          reasons.computeIfAbsent(partition, unused -> new TreeMap<>()).put(offset, shown);
      case SUSPEND ->
          throw INVALID.error(
              "It cannot take the record at offset %d of %s: %s. To go on without it, set option '%s' to dead-letter.",
              offset, stream.log(partition), shown, policy.key(CopyOptions.ON_ERROR));
      case LOG ->
          LOG.warn(
              "Copy {} leaves out offset {} of {}: {}",
              policy.name(),
              offset,
              stream.log(partition),
              shown);
      case SKIP -> {}
    }
  }

  long count() {
    return count;
  }

  boolean isFull() {
    return !reasons.isEmpty() && count >= MOST_IN_ONE_COMMIT;
  }

  /**
   * Commits the dead letters to their own table, before the copy moves past them. That table has a
   * bookmark too, so a batch that is done again adds none twice.
   */
  void deliver(Bookmark next, TableTemplate.Name copyTable) throws IOException {
    if (reasons.isEmpty()) {
      return;
    }
    TableTemplate.Name table =
        policy
            .get(CopyOptions.DEAD_LETTER_TABLE)
            .map(name -> name.fill(stream.id(), stream.options(), policy.name()))
            .orElse(
                new TableTemplate.Name(
                    copyTable.namespace(), copyTable.table() + Streams.DEAD_LETTER_SUFFIX));
    CopyPolicy plain = plainPolicy();
    Bookmark blank =
        new Bookmark(
            next.stream(),
            plain.name(),
            next.run(),
            List.of(),
            0,
            0,
            "",
            Map.of(),
            new CopyShape(CopyOptions.Mode.APPEND, List.of(), List.of(), List.of(), List.of()));
    try (Target target = targets.open(plain, table)) {
      Optional<Bookmark> stored = target.bookmark().map(text -> Bookmark.parse(text, table));
      stored.ifPresent(found -> found.checkOwner(stream.ref(), plain, table));
      target.define(TableLayout.DEAD_LETTERS);
      if (stored.isEmpty()) {
        target.commit(blank.toText());
      }
      Bookmark before = stored.filter(found -> found.run().equals(next.run())).orElse(blank);
      for (Map.Entry<Integer, NavigableMap<Long, String>> partition : reasons.entrySet()) {
        write(
            target,
            partition.getKey(),
            partition.getValue().tailMap(before.offset(partition.getKey()), true));
      }
      target.flush();
      List<Long> offsets =
          IntStream.range(0, Math.max(next.offsets().size(), before.offsets().size()))
              .mapToObj(partition -> Math.max(next.offset(partition), before.offset(partition)))
              .toList();
      target.commit(blank.movedTo(offsets, 0).toText());
      target.maintain(false);
    }
  }

  /** Under a name of its own, so that neither table is ever taken for the other. */
  private CopyPolicy plainPolicy() {
    Map<String, String> options = new HashMap<>(policy.options());
    options
        .keySet()
        .retainAll(
            Stream.of(
                    CopyOptions.TARGET,
                    CopyOptions.CONNECTION,
                    CopyOptions.COMPRESSION,
                    CopyOptions.SNAPSHOT_RETENTION)
                .map(Option::key)
                .toList());
    return new CopyPolicy(policy.name() + " (its dead letters)", options);
  }

  /** Reads the records again, since only the stream has their bytes. */
  private void write(Target target, int partition, NavigableMap<Long, String> letters)
      throws IOException {
    if (letters.isEmpty()) {
      return;
    }
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(
            targets.warehouse().storage(), TrimPolicy.READ_ANYWAY, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, partition, letters.firstKey(), letters.lastKey() + 1));
      for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
        RecordBatch all = step.batch();
        int[] rows =
            all == null
                ? new int[0]
                : IntStream.range(0, all.size())
                    .filter(row -> letters.containsKey(all.offsets().get(row)))
                    .toArray();
        if (rows.length > 0) {
          RecordBatch bad = requireNonNull(all).select(rows);
          BytesVector why = new BytesVector(rows.length);
          for (int row = 0; row < rows.length; row++) {
            why.append(requireNonNull(letters.get(bad.offsets().get(row))).getBytes(UTF_8));
          }
          target.write(
              new VectorRows(
                  TableLayout.DEAD_LETTERS,
                  partition,
                  bad.toDeadLetters(partition, why),
                  new BitSet(),
                  this::refuse));
        }
      }
    }
  }

  private void refuse(int partition, long offset, String reason) {
    throw INVALID.error(
        "Not even the table of dead letters takes the record at offset %d of %s: %s. To go on without it, set option '%s' to log.",
        offset, stream.log(partition), reason, policy.key(CopyOptions.ON_ERROR));
  }
}
