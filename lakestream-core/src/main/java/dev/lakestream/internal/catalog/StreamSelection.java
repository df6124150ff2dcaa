package dev.lakestream.internal.catalog;

import dev.lakestream.api.StreamId;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The streams that a read covers, or that a write may choose from. */
public sealed interface StreamSelection extends Serializable {
  static StreamSelection named(List<StreamId> ids) {
    return new Named(ids.stream().distinct().toList());
  }

  static StreamSelection matching(Pattern pattern) {
    return new Matching(pattern);
  }

  /** As they are now. A named stream must exist; a pattern may match none. */
  List<StreamDescriptor> resolve(Streams streams);

  boolean includes(StreamId id);

  /** A fixed list. */
  record Named(List<StreamId> ids) implements StreamSelection {
    @Override
    public List<StreamDescriptor> resolve(Streams streams) {
      return ids.stream().map(streams::load).toList();
    }

    @Override
    public boolean includes(StreamId id) {
      return ids.contains(id);
    }

    @Override
    public String toString() {
      return ids.stream().map(StreamId::toString).collect(Collectors.joining(", "));
    }
  }

  /** Those whose whole name matches. In the default namespace, the bare name will do. */
  record Matching(Pattern pattern) implements StreamSelection {
    @Override
    public List<StreamDescriptor> resolve(Streams streams) {
      return streams.listAll().stream()
          .filter(stream -> includes(stream.id()))
          .map(streams::forQuery)
          .toList();
    }

    @Override
    public boolean includes(StreamId id) {
      return pattern.matcher(id.toString()).matches()
          || (id.namespace().equals(StreamId.DEFAULT_NAMESPACE)
              && pattern.matcher(id.name()).matches());
    }

    // A Pattern equals only itself.
    @Override
    public boolean equals(Object other) {
      return other instanceof Matching that
          && pattern.pattern().equals(that.pattern.pattern())
          && pattern.flags() == that.pattern.flags();
    }

    @Override
    public int hashCode() {
      return pattern.pattern().hashCode();
    }

    @Override
    public String toString() {
      return pattern.pattern();
    }
  }
}
