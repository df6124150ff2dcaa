package dev.lakestream.mirror.internal;

import static java.util.stream.Collectors.toMap;

import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.mirror.internal.Progress.Count;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a cursor where each consumer group stands, until somebody else stores that cursor. */
final class CursorTranslator {
  private static final Logger LOG = LoggerFactory.getLogger(CursorTranslator.class);

  private final Storage storage;
  private final KafkaCluster kafka;
  private final Pattern groups;
  private final Progress progress;
  private final Set<String> badNames = ConcurrentHashMap.newKeySet();
  // This round's and the last one's, so that a group that stands still costs no read of a page.
  private Map<Question, Long> answers = new ConcurrentHashMap<>();
  private Map<Question, Long> lastAnswers = Map.of();

  private record Question(LogRef log, long kafkaOffset) {}

  private enum Outcome {
    EXACT,
    BEHIND,
    TAKEN_OVER,
    OVERTAKEN
  }

  CursorTranslator(Storage storage, KafkaCluster kafka, Pattern groups, Progress progress) {
    this.storage = storage;
    this.kafka = kafka;
    this.groups = groups;
    this.progress = progress;
  }

  /** Returns false if a cursor changed meanwhile, and needs another round. */
  boolean translate(Map<TopicPartition, PartitionCopy> copies) {
    if (groups.pattern().isEmpty() || copies.isEmpty()) {
      return true;
    }
    // Cursors first: then a job that is paused cannot store an old position over a newer one.
    Map<TopicPartition, Map<String, Cursors.Seen>> seen =
        storage
            .inParallel(
                copies.entrySet(),
                copy -> Map.entry(copy.getKey(), cursorsOf(copy.getValue()).fetchSeen()))
            .stream()
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    Map<TopicPartition, Map<String, Long>> offsets = kafka.fetchGroupOffsets(groups);
    lastAnswers = answers;
    answers = new ConcurrentHashMap<>();
    List<Outcome> outcomes =
        storage
            .inParallel(
                copies.entrySet(),
                copy ->
                    moveAll(
                        copy.getValue(),
                        offsets.getOrDefault(copy.getKey(), Map.of()),
                        seen.getOrDefault(copy.getKey(), Map.of())))
            .stream()
            .flatMap(List::stream)
            .toList();
    progress.set(Count.EXACT_CURSORS, Collections.frequency(outcomes, Outcome.EXACT));
    progress.set(Count.LAGGING_CURSORS, Collections.frequency(outcomes, Outcome.BEHIND));
    progress.set(Count.TAKEN_CURSORS, Collections.frequency(outcomes, Outcome.TAKEN_OVER));
    return !outcomes.contains(Outcome.OVERTAKEN);
  }

  private List<Outcome> moveAll(
      PartitionCopy copy, Map<String, Long> offsets, Map<String, Cursors.Seen> seen) {
    List<Outcome> outcomes = new ArrayList<>();
    offsets.forEach(
        (group, offset) -> {
          if (!group.isEmpty() && group.length() <= Limit.CURSOR_NAME.most()) {
            outcomes.add(move(copy, group, offset, seen.get(group)));
          } else if (badNames.add(group)) {
            LOG.warn(
                "Group '{}' gets no cursor: a cursor's name has 1 to {}.",
                UserNames.shown(group),
                Limit.CURSOR_NAME.amount());
          }
        });
    return outcomes;
  }

  private Outcome move(PartitionCopy copy, String group, long offset, Cursors.@Nullable Seen seen) {
    if (seen != null && !seen.mirrored()) {
      return Outcome.TAKEN_OVER;
    }
    boolean isCopied = offset <= copy.committedOffset();
    long cursor = fetchCursor(copy, Math.min(offset, copy.committedOffset()));
    // Another job may have copied more, and placed the cursor better.
    boolean stays =
        seen != null && (isCopied ? seen.nextOffset() == cursor : seen.nextOffset() >= cursor);
    if (!stays && !cursorsOf(copy).storeMirrored(group, cursor, seen)) {
      return Outcome.OVERTAKEN;
    }
    return isCopied ? Outcome.EXACT : Outcome.BEHIND;
  }

  private long fetchCursor(PartitionCopy copy, long kafkaOffset) {
    Question question = new Question(copy.log(), kafkaOffset);
    Long known = answers.getOrDefault(question, lastAnswers.get(question));
    long cursor = known == null ? copy.fetchCursor(kafkaOffset) : known;
    answers.put(question, cursor);
    return cursor;
  }

  private Cursors cursorsOf(PartitionCopy copy) {
    return new Cursors(storage, copy.log());
  }
}
