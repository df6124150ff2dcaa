package dev.lakestream.internal.transaction;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.KnownStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.Destination;
import dev.lakestream.internal.write.DirectDestination;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Carries out one commit. Any number of these may run at once for the same transaction: each
 * appends only what it cannot find, and readers pass over second copies.
 */
final class CommitFinisher {
  private static final int MAX_LATE_PUTS = 3;
  // Up to this many writers' sections enter a log one writer after another, so that a sorted write
  // stays sorted. Beyond it a round trip for each would take too long.
  static final int MAX_ORDERED_WRITERS = 256;

  private final Storage storage;
  private final StreamDescriptor stream;
  private final PreparedCommit commit;
  private final Predicate<PreparedCommit> confirm;
  private Runnable beforeRemoval = () -> {};
  private volatile long confirmedMillis;
  private volatile boolean finishedElsewhere;

  private record LogWork(CommitFinisher finisher, StagingManifest.LogAppends appends) {
    boolean hasManyWriters() {
      return appends.sections().stream().map(StagingId::folderOf).distinct().count()
          > MAX_ORDERED_WRITERS;
    }
  }

  /**
   * @param confirm marks the staging record decided; false if the commit has been finished already
   */
  CommitFinisher(
      Storage storage,
      StreamDescriptor stream,
      PreparedCommit commit,
      Predicate<PreparedCommit> confirm) {
    this.storage = storage;
    this.stream = stream;
    this.commit = commit;
    this.confirm = confirm;
  }

  /** Adds a step for when all sections are in the index, and the staging record is still there. */
  CommitFinisher beforeRemoval(Runnable step) {
    beforeRemoval = step;
    return this;
  }

  /** Carries out commits to different streams side by side. */
  static void runAll(Storage storage, List<CommitFinisher> finishers) {
    Map<Boolean, List<LogWork>> byManyWriters =
        storage.inParallel(finishers, CommitFinisher::fetchWork).stream()
            .flatMap(List::stream)
            .collect(Collectors.partitioningBy(LogWork::hasManyWriters));
    storage.inParallel(
        byManyWriters.getOrDefault(false, List.of()),
        log -> log.finisher().appendMissing(log.appends()));
    for (LogWork log : byManyWriters.getOrDefault(true, List.of())) {
      log.finisher().appendMissingInWaves(log.appends());
    }
    storage.inParallel(finishers, CommitFinisher::removeStaging);
  }

  private List<LogWork> fetchWork() {
    if (deadline().isEmpty()) {
      return List.of();
    }
    String key = StagingId.manifestKey(commit);
    try {
      return storage
          .retrying(() -> Manifests.read(storage, key, StagingManifest.class))
          .logs()
          .stream()
          .map(appends -> new LogWork(this, appends))
          .toList();
    } catch (LakestreamException e) {
      // During a long pause here, another may have finished the commit, and the cleaner followed.
      if (e.kind() != LakestreamException.Kind.NOT_FOUND || deadline().isPresent()) {
        throw e;
      }
      return List.of();
    }
  }

  private boolean removeStaging() {
    if (!finishedElsewhere) {
      beforeRemoval.run();
      new StagingRecords(storage).remove(commit);
    }
    return !finishedElsewhere;
  }

  /** Returns how far the log has been searched. */
  private long appendMissing(StagingManifest.LogAppends appends) {
    LogIndex index = indexOf(appends.partition());
    Set<String> missing =
        appends.sections().stream().map(WalSection::location).collect(Collectors.toSet());
    Consumer<Append> found = append -> missing.remove(append.location());
    long floor = index.searchAppends(appends.floor(), LogIndex.UNBOUNDED, found);
    for (WalSection section : appends.sections()) {
      for (int puts = 0; missing.contains(section.location()); puts++) {
        if (puts == MAX_LATE_PUTS) {
          throw DirectDestination.alwaysLate(index.log());
        }
        OptionalLong deadline = deadline();
        if (deadline.isEmpty()) {
          return floor;
        }
        IndexRecord record = index.append(section, floor, deadline.getAsLong());
        if (record.baseOffset() == floor && !record.isLate()) {
          missing.remove(section.location());
        } else {
          index.searchAppends(floor, record.endOffset(), found);
        }
        floor = record.endOffset();
      }
    }
    return floor;
  }

  /** Puts the next section of many writers at once, and then searches once for them all. */
  private void appendMissingInWaves(StagingManifest.LogAppends appends) {
    LogIndex index = indexOf(appends.partition());
    Map<String, Deque<WalSection>> byWriter = new LinkedHashMap<>();
    for (WalSection section : appends.sections()) {
      byWriter.computeIfAbsent(StagingId.folderOf(section), w -> new ArrayDeque<>()).add(section);
    }
    Set<String> missing =
        appends.sections().stream().map(WalSection::location).collect(Collectors.toSet());
    Consumer<Append> found = append -> missing.remove(append.location());
    long searched = index.searchAppends(appends.floor(), LogIndex.UNBOUNDED, found);
    int lateWaves = 0;
    while (!missing.isEmpty()) {
      OptionalLong deadline = deadline();
      if (deadline.isEmpty()) {
        return;
      }
      long floor = searched;
      List<IndexRecord> records =
          storage.inParallel(
              nextWave(byWriter.values(), missing),
              section -> index.append(section, floor, deadline.getAsLong()));
      long end = records.stream().mapToLong(IndexRecord::endOffset).max().orElseThrow();
      int missingBefore = missing.size();
      searched = index.searchAppends(floor, end, found);
      lateWaves = missing.size() < missingBefore ? 0 : lateWaves + 1;
      if (lateWaves == MAX_LATE_PUTS) {
        throw DirectDestination.alwaysLate(index.log());
      }
    }
  }

  private LogIndex indexOf(int partition) {
    return new LogIndex(
        storage, new KnownStreams(storage).withPartition(stream, partition).log(partition));
  }

  private static List<WalSection> nextWave(
      Collection<Deque<WalSection>> writers, Set<String> missing) {
    List<WalSection> wave = new ArrayList<>();
    for (Deque<WalSection> sections : writers) {
      while (!sections.isEmpty() && !missing.contains(sections.getFirst().location())) {
        sections.removeFirst();
      }
      if (!sections.isEmpty() && wave.size() < MAX_ORDERED_WRITERS) {
        wave.add(sections.getFirst());
      }
    }
    return wave;
  }

  /** The deadline for a put made now. Empty once somebody else has finished the commit. */
  private OptionalLong deadline() {
    long now = storage.now();
    if (!finishedElsewhere && now - confirmedMillis > Destination.DEADLINE_MILLIS / 2) {
      // Several logs may confirm at once. The time of any that succeeds is a true one.
      if (confirm.test(commit)) {
        confirmedMillis = now;
      } else {
        finishedElsewhere = true;
      }
    }
    return finishedElsewhere
        ? OptionalLong.empty()
        : OptionalLong.of(confirmedMillis + Destination.DEADLINE_MILLIS);
  }
}
