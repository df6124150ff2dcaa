package dev.lakestream.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.registry.SchemaRegistry.Version;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.store.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives attached topics the columns of their subjects. Nothing is stored: the same versions give
 * every process the same columns and field ids, and a new version changes none that exist.
 */
public final class TopicSubjects {
  private static final Logger LOG = LoggerFactory.getLogger(TopicSubjects.class);

  private final Storage storage;
  private final SubjectPolls polls;
  private final Map<StreamId, Derived> derived = new ConcurrentHashMap<>();

  private record Derived(StreamDescriptor raw, List<Version> versions, StreamDescriptor typed) {}

  public TopicSubjects(Storage storage) {
    this.storage = storage;
    this.polls = new SubjectPolls(storage);
  }

  /**
   * The topic as it is if it has no subject. UNAVAILABLE if the registry fails and has not been
   * asked about it before, since an outage must not make a topic look raw.
   */
  public StreamDescriptor typed(StreamDescriptor raw) {
    if (storage.registry() instanceof SchemaRegistry.None) {
      return raw;
    }
    Derived last = derived.get(raw.id());
    return last == null || !last.raw().equals(raw)
        ? storage.retrying(() -> lookUp(new Derived(raw, List.of(), raw)))
        : polls.poll(last.typed(), () -> lookUp(last));
  }

  private StreamDescriptor lookUp(Derived last) {
    StreamDescriptor raw = last.raw();
    SchemaRegistry registry = storage.registry();
    String name = Subject.defaultName(raw.id().name());
    List<Version> versions =
        registry.latest(name).isEmpty() ? List.of() : registry.versions(name, last.versions());
    StreamDescriptor typed =
        versions.equals(last.versions()) ? last.typed() : derive(raw, name, versions);
    derived.put(raw.id(), new Derived(raw, versions, typed));
    return typed;
  }

  private StreamDescriptor derive(StreamDescriptor raw, String name, List<Version> versions) {
    Map<String, String> options = new HashMap<>(raw.options());
    options.remove(StreamOptions.FORMAT.key());
    options.put(StreamOptions.SUBJECT.key(), name);
    // There is no table for dead letters.
    options.put(StreamOptions.BAD_RECORDS.key(), "fail");
    StreamDescriptor blank =
        new StreamDescriptor(
            raw.id(),
            raw.incarnation(),
            raw.logIds(),
            List.of(),
            options,
            raw.comment(),
            raw.attributes(),
            false,
            raw.attachment(),
            Subject.named(name));
    StreamDescriptor typed = SubjectAdoption.extend(storage.registry(), blank, versions);
    if (typed.schemas().isEmpty() && !versions.isEmpty()) {
      LOG.warn(
          "Topic {} stays raw, since no version of subject '{}' gives columns. {}",
          raw.id(),
          name,
          requireNonNull(typed.subject()).entries().get(0).refusal());
    }
    return typed.schemas().isEmpty() ? raw : typed;
  }
}
