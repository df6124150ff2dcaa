package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The topic that a stream mirrors. This is its record in the metadata store, and never changes.
 *
 * @param startOffsets where each partition began when the topic was first seen
 */
record Origin(String clusterId, String topic, @Nullable String topicId, List<Long> startOffsets) {
  /** A partition that was added later must be copied whole. */
  long startOf(int partition) {
    return partition < startOffsets.size() ? startOffsets.get(partition) : 0;
  }

  /** Fails unless its offsets mean the same in that topic. */
  void checkIs(String otherCluster, Topic other, StreamId stream) {
    boolean hasSameId = topicId != null && topicId.equals(other.id());
    if (!topic.equals(other.name()) || (!hasSameId && !clusterId.equals(otherCluster))) {
      throw INVALID.error(
          "Cannot mirror topic %s of cluster %s into stream %s: that mirrors topic %s of cluster %s. Choose another stream, by --namespace or --rename.",
          other.name(), otherCluster, stream, topic, clusterId);
    }
    if (!hasSameId && topicId != null && other.id() != null) {
      throw DATA_LOSS.error(
          "Cannot go on mirroring topic %s: it was deleted and created again (its id was %s, and is %s). Stream %s keeps what was copied of the old one. Drop it, or add --rename %s=NAME.",
          topic, topicId, other.id(), stream, topic);
    }
  }
}
