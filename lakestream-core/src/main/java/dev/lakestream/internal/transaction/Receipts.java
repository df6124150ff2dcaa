package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.catalog.KnownStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Keeps each chain's {@link Receipt}. Whoever finishes a write stores it before the staging record
 * goes, because only until then does the log surely tell where each section went.
 */
final class Receipts {
  private final Storage storage;
  private final Documents<Receipt> records;

  /** A write's place in its chain, and its note. */
  record Link(String chain, long epoch, String note) {}

  Receipts(Storage storage) {
    this.storage = storage;
    this.records = new Documents<>(storage, Receipt.class);
  }

  Optional<Receipt> find(StreamRef stream, String chain) {
    return records.find(key(stream, chain)).map(Documents.Stored::value);
  }

  /** For a transaction whose sections are all in the index. It never replaces a later receipt. */
  void store(StreamDescriptor stream, PreparedCommit commit, Link link) {
    storage.retrying(
        () ->
            find(stream.ref(), link.chain())
                .filter(stored -> stored.epoch() >= link.epoch())
                .orElseGet(() -> write(stream, commit, link)));
  }

  private Receipt write(StreamDescriptor stream, PreparedCommit commit, Link link) {
    List<StagingManifest.LogAppends> logs =
        Manifests.find(storage, StagingId.manifestKey(commit), StagingManifest.class)
            .orElseThrow(() -> overtaken(stream))
            .logs();
    Map<Integer, List<Receipt.Span>> spans = new TreeMap<>();
    logs.forEach(appends -> spans.put(appends.partition(), locate(stream, appends)));
    Receipt receipt = new Receipt(link.epoch(), link.note(), spans);
    return records
        .update(
            key(stream.ref(), link.chain()),
            stored -> stored.filter(other -> other.epoch() > link.epoch()).orElse(receipt))
        .value();
  }

  private List<Receipt.Span> locate(StreamDescriptor stream, StagingManifest.LogAppends appends) {
    int partition = appends.partition();
    LogRef log = new KnownStreams(storage).withPartition(stream, partition).log(partition);
    Map<String, Long> firstCopies = new HashMap<>();
    new LogIndex(storage, log)
        .searchAppends(
            appends.floor(),
            LogIndex.UNBOUNDED,
            found -> firstCopies.putIfAbsent(found.location(), found.baseOffset()));
    List<Receipt.Span> spans = new ArrayList<>();
    for (WalSection section : appends.sections()) {
      Long baseOffset = firstCopies.get(section.location());
      if (baseOffset == null) {
        throw overtaken(stream);
      }
      spans.add(new Receipt.Span(baseOffset, section.recordCount()));
    }
    return spans;
  }

  /** A read was stale, or this process was paused while another stored the receipt. */
  private static RuntimeException overtaken(StreamDescriptor stream) {
    return UNAVAILABLE.error(
        "Cannot find the offsets of a write to stream %s: the metadata store keeps giving old answers. Try again.",
        stream.id());
  }

  private static Key key(StreamRef stream, String chain) {
    return Key.of("/lakestream/receipts/" + stream.incarnation() + "/" + chain);
  }
}
