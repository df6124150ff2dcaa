package dev.lakestream.simulation.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.write.RecordWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Every record that was written, and what its writer was told. It checks each as it shows. */
public final class Ledger {
  private final Judge judge;
  private final Storage truth;
  private final List<Sent> sent = new ArrayList<>();
  private final Set<Sent> shown = new HashSet<>();
  private final List<List<Attempt>> atomicWrites = new ArrayList<>();
  private final Map<StreamRef, StreamModel> streams = new LinkedHashMap<>();
  private final Map<Long, StreamModel> streamsByLog = new HashMap<>();

  /** {@code truth} reaches the stores at once, and with no fault. */
  public Ledger(Judge judge, Storage truth) {
    this.judge = judge;
    this.truth = truth;
  }

  public StreamModel of(StreamRef stream) {
    return streams.get(stream);
  }

  public List<StreamModel> live() {
    return streams.values().stream().filter(stream -> !stream.isDropped()).toList();
  }

  public int shownCount() {
    return shown.size();
  }

  /** Appends some records: mostly rows as we spell them, some that are not, and some misfits. */
  public void write(Attempt attempt, StreamDescriptor stream, RecordWriter writer, Random random) {
    String column = stream.schema().columns().get(0).name();
    for (int count = random.nextInt(1, 4); count > 0; count--) {
      long id = sent.size();
      int shape = random.nextInt(16);
      String value =
          switch (shape) {
            case 0 -> null;
            case 1 -> "no JSON " + id;
            case 2, 3 -> "{ \"" + column + "\" : " + id + " }";
            default -> "{\"" + column + "\":" + id + "}";
          };
      LogRef log = stream.log(random.nextInt(stream.partitionCount()));
      Sent record = new Sent(id, attempt, log, value, shape == 1);
      sent.add(record);
      attempt.records.add(record);
      byte[] key = Long.toString(id).getBytes(UTF_8);
      byte[] bytes = value == null ? null : value.getBytes(UTF_8);
      writer.append(
          log.partition(), id, key, key.length, bytes, value == null ? 0 : bytes.length, List.of());
    }
  }

  /** From now on any of its records may show. */
  public void release(Attempt attempt) {
    attempt.mayShow = true;
  }

  /** From now on they may show, and in the end all must have or none. */
  public void offer(List<Attempt> attempts) {
    attempts.forEach(this::release);
    atomicWrites.add(attempts);
  }

  /** The writer was told that none of it shows, and that none ever will. */
  public void refuse(Attempt attempt) {
    attempt.mayShow = false;
    judge.require(
        attempt.records.stream().noneMatch(shown::contains),
        Invariant.ABORTED_NEVER_SHOW,
        attempt.input,
        "shows, though its writer was told that it failed");
  }

  /** The writer was told that the input is in its streams, by this attempt or by another. */
  public void acknowledge(Attempt attempt, Predicate<Input> excused) {
    Attempt counting = attempt.input.shown == null ? attempt : attempt.input.shown;
    judge.require(
        missing(counting).isEmpty() || excused.test(attempt.input),
        Invariant.NONE_LOST,
        missing(counting),
        "were acknowledged, and are not in the stream");
  }

  public void acknowledge(Attempt attempt) {
    acknowledge(attempt, input -> false);
  }

  public void checkNoWriteIsPartial() {
    for (List<Attempt> write : atomicWrites) {
      List<Sent> missing = write.stream().flatMap(attempt -> missing(attempt).stream()).toList();
      judge.require(
          missing.isEmpty()
              || write.stream()
                  .flatMap(attempt -> attempt.records.stream())
                  .noneMatch(shown::contains),
          Invariant.WORK_FINISHES,
          missing,
          "are missing from a write that shows in part");
    }
  }

  private List<Sent> missing(Attempt attempt) {
    return attempt.records.stream()
        .filter(record -> !shown.contains(record))
        .filter(record -> !streamsByLog.get(record.log().logId()).isDropped())
        .toList();
  }

  /** Looks at what a write to the metadata store has changed. */
  public void afterWrite(Key key) {
    try {
      if (key.path().startsWith("/lakestream/streams/")) {
        truth.metadata().get(key).ifPresent(this::noteStream);
      } else if (key.path().startsWith("/lakestream/journals/")) {
        live().stream()
            .filter(stream -> stream.descriptor.incarnation().equals(key.name()))
            .forEach(this::noteJournal);
      } else if (key.path().chars().allMatch(Character::isDigit)) {
        readOn(streamsByLog.get(Long.parseLong(key.path())), Long.parseLong(key.path()));
      }
    } catch (LakestreamException e) {
      throw judge.fail(Invariant.NOTHING_NEEDED_DELETED, e);
    }
  }

  private void noteStream(MetadataStore.Entry entry) {
    StreamDescriptor stream = StoredJson.read(entry.value(), StreamDescriptor.class, "a stream");
    StreamModel model = streams.computeIfAbsent(stream.ref(), ref -> new StreamModel());
    if (model.descriptor == null || !model.isDropped()) {
      model.update(stream);
      stream.logIds().forEach(logId -> streamsByLog.put(logId, model));
    }
  }

  private void noteJournal(StreamModel stream) {
    JournalEntry last = new Journal(truth, stream.descriptor.ref()).fetchLast();
    stream.journal.put(last.position(), last);
  }

  private void readOn(StreamModel stream, long logId) {
    if (stream.isDropped()) {
      return;
    }
    LogModel log = stream.log(stream.descriptor.logIds().indexOf(logId));
    long end = new LogIndex(truth, log.log).fetchEndOffset();
    judge.require(end > log.end, Invariant.READERS_AGREE, log.log, "gives out offsets again");
    read(stream, log, log.end, end).forEach(seen -> show(log, seen));
    log.end = end;
  }

  List<Seen> read(StreamModel stream, LogModel log, long from, long until) {
    List<Seen> seen = new ArrayList<>();
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(truth, TrimPolicy.READ_ANYWAY, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream.descriptor, log.log.partition(), from, until));
      for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
        Stream.ofNullable(step.batch()).map(Seen::of).forEach(seen::addAll);
      }
    }
    return seen;
  }

  private void show(LogModel log, Seen seen) {
    Sent record = sent.get(Math.toIntExact(seen.id()));
    Attempt attempt = record.attempt();
    judge.require(
        record.log().equals(log.log) && Objects.equals(record.value(), seen.content()),
        Invariant.READERS_AGREE,
        record,
        "reads as",
        seen);
    judge.require(attempt.mayShow, Invariant.ABORTED_NEVER_SHOW, record, "shows in", log.log);
    judge.require(
        shown.add(record) && (attempt.input.shown == null || attempt.input.shown.equals(attempt)),
        Invariant.NONE_DOUBLED,
        record,
        "shows again at offset",
        seen.offset());
    attempt.input.shown = attempt;
    Sent before = log.lastByWriter.put(attempt.input.writer, record);
    judge.require(
        before == null || record.follows(before), Invariant.IN_ORDER, record, "follows", before);
    log.records.put(seen.offset(), record);
    log.appendedMillis.put(seen.offset(), truth.now());
  }
}
