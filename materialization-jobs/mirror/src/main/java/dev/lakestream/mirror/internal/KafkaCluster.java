package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.stream.Collectors.toMap;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** One task's clients of the cluster. They only read. Calls throw Kafka's own exceptions. */
final class KafkaCluster implements AutoCloseable {
  private final Admin admin;
  private final KafkaConsumer<byte[], byte[]> consumer;

  KafkaCluster(ClientProperties properties) {
    consumer =
        new KafkaConsumer<>(
            properties.toMap(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    try {
      admin = Admin.create(properties.toMap());
    } catch (RuntimeException e) {
      consumer.close();
      throw e;
    }
  }

  KafkaConsumer<byte[], byte[]> consumer() {
    return consumer;
  }

  /** Empty if the cluster has none. */
  String fetchId() {
    return Objects.toString(await(admin.describeCluster().clusterId()), "");
  }

  /** By name, without internal topics. */
  Map<String, Topic> findTopics(Pattern pattern) {
    return describe(
        await(admin.listTopics().names()).stream()
            // Kafka marks only some of its own topics as internal.
            .filter(name -> !name.startsWith("__") && pattern.matcher(name).matches())
            .toList());
  }

  /** By name, without those that do not exist. */
  Map<String, Topic> describe(Collection<String> names) {
    Map<String, Topic> topics = new TreeMap<>();
    admin
        .describeTopics(names)
        .topicNameValues()
        .forEach(
            (name, answer) ->
                awaitUnless(UnknownTopicOrPartitionException.class, answer)
                    .ifPresent(found -> topics.put(name, toTopic(found))));
    return topics;
  }

  private static Topic toTopic(TopicDescription topic) {
    Uuid id = topic.topicId();
    return new Topic(
        topic.name(),
        id == null || id.equals(Uuid.ZERO_UUID) ? null : id.toString(),
        topic.partitions().size());
  }

  Map<TopicPartition, Long> fetchStarts(Collection<TopicPartition> partitions) {
    return fetchOffsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
  }

  /** Each is where its first open transaction starts, if it has one. */
  Map<TopicPartition, Long> fetchEnds(Collection<TopicPartition> partitions) {
    return fetchOffsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
  }

  Map<TopicPartition, Long> fetchHighWatermarks(Collection<TopicPartition> partitions) {
    return fetchOffsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  private Map<TopicPartition, Long> fetchOffsets(
      Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
    if (partitions.isEmpty()) {
      return Map.of();
    }
    return await(
            admin
                .listOffsets(
                    partitions.stream().collect(toMap(partition -> partition, partition -> which)),
                    new ListOffsetsOptions(isolation))
                .all())
        .entrySet()
        .stream()
        .collect(toMap(Map.Entry::getKey, found -> found.getValue().offset()));
  }

  /** For each partition, the committed offset of each group that matches. */
  Map<TopicPartition, Map<String, Long>> fetchGroupOffsets(Pattern pattern) {
    Map<String, ListConsumerGroupOffsetsSpec> groups = new HashMap<>();
    for (GroupListing group : await(admin.listGroups().all())) {
      if (!group.type().equals(Optional.of(GroupType.SHARE))
          && pattern.matcher(group.groupId()).matches()) {
        groups.put(group.groupId(), new ListConsumerGroupOffsetsSpec());
      }
    }
    Map<TopicPartition, Map<String, Long>> offsets = new HashMap<>();
    if (groups.isEmpty()) {
      return offsets;
    }
    ListConsumerGroupOffsetsResult answers = admin.listConsumerGroupOffsets(groups);
    for (String group : groups.keySet()) {
      awaitUnless(GroupIdNotFoundException.class, answers.partitionsToOffsetAndMetadata(group))
          .orElse(Map.of())
          .forEach(
              (partition, committed) -> {
                if (committed != null) {
                  offsets
                      .computeIfAbsent(partition, first -> new TreeMap<>())
                      .put(group, committed.offset());
                }
              });
    }
    return offsets;
  }

  private static <T> Optional<T> awaitUnless(
      Class<? extends KafkaException> absence, KafkaFuture<T> answer) {
    try {
      return Optional.of(await(answer));
    } catch (KafkaException e) {
      if (!absence.isInstance(e)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException known ? known : new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
  }

  /** Our error for one of Kafka's. It has no cause, since that could show a secret. */
  static LakestreamException explain(
      KafkaException failure, KafkaSettings cluster, ClientProperties properties) {
    List<String> messages = new ArrayList<>();
    boolean mayPass = false;
    boolean isRefusal = false;
    for (@Nullable Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String message = Objects.toString(cause.getMessage(), cause.getClass().getSimpleName());
      if (messages.stream().noneMatch(outer -> outer.contains(message))) {
        messages.add(message);
      }
      // A name may be unknown only while its server is down.
      mayPass |= cause instanceof RetriableException || message.startsWith("No resolvable");
      isRefusal |=
          cause instanceof AuthenticationException || cause instanceof AuthorizationException;
    }
    String said = properties.hideSecrets(String.join(": ", messages));
    if (isRefusal) {
      return INVALID.error(
          "Kafka at %s refuses the mirror (%s). Check its credentials, and that it may read the topics and describe the groups; --groups '' needs no groups.",
          cluster, said);
    }
    return mayPass
        ? UNAVAILABLE.error(
            "Cannot reach Kafka at %s (%s). Check that its brokers are up, and the address and security.protocol.",
            cluster, said)
        : INVALID.error("Cannot read from Kafka at %s (%s). Check its settings.", cluster, said);
  }

  @Override
  public void close() {
    try {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    } finally {
      admin.close(Duration.ZERO);
    }
  }
}
