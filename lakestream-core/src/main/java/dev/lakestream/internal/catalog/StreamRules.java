package dev.lakestream.internal.catalog;

import static dev.lakestream.internal.store.SelfChecking.require;

import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.registry.Subject;
import dev.lakestream.internal.schema.SchemaHistory;
import dev.lakestream.internal.store.StoredJson;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** What holds for every stream record, so that its users need not ask. */
final class StreamRules {
  private StreamRules() {}

  /** Returns the stream, if its record is small enough to store. It need not be complete yet. */
  static StreamDescriptor checkSize(StreamDescriptor stream) {
    Limit.CATALOG_RECORD_BYTES.check(
        StoredJson.measure(stream),
        "store the options and all schema versions of stream " + stream.id());
    return stream;
  }

  static void checkStored(StreamDescriptor stream) {
    require(stream.incarnation().matches("[\\w-]+"), "its incarnation is not an id");
    require(
        stream.logIds().size() == stream.option(StreamOptions.PARTITIONS)
            && Set.copyOf(stream.logIds()).size() == stream.logIds().size(),
        "it does not list one log for each partition");
    SchemaHistory.checkStored(stream.schemas());
    StreamOptions.checkValues(stream.id(), stream.options(), stream.schema());
    if (stream.subject() != null) {
      checkSubject(stream.subject(), stream.schemas().size());
    }
  }

  private static void checkSubject(Subject subject, int versions) {
    List<Subject.Adopted> adopted =
        subject.entries().stream().map(Subject.Entry::adopted).filter(Objects::nonNull).toList();
    require(
        adopted.stream()
            .map(Subject.Adopted::schemaVersion)
            .toList()
            .equals(IntStream.rangeClosed(1, versions).boxed().toList()),
        "its subject does not have one entry for each schema version");
    int texts = subject.texts().size();
    for (Subject.Adopted version : adopted) {
      require(
          version.text() < texts
              && version.references().stream().allMatch(used -> used.text() < texts),
          "its subject lacks a schema text");
    }
  }
}
