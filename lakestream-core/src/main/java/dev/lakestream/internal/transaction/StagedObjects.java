package dev.lakestream.internal.transaction;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.WalProfiles;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.Destination;
import dev.lakestream.internal.write.PendingSection;
import dev.lakestream.internal.write.WalUploads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Uploads one writer's objects into a folder of a transaction, without indexing them. */
final class StagedObjects implements Destination {
  private final Storage storage;
  private final StreamDescriptor stream;
  private final String transaction;
  private final String folder;
  private final CompletableFuture<?> opened;
  private final List<CompletableFuture<Uploaded>> objects = new ArrayList<>();

  private record Uploaded(List<Integer> partitions, List<WalSection> sections) {}

  /**
   * @param attempt null unless the write is leased
   * @param opened completes when the staging record exists, which is what keeps the objects from
   *     being cleaned away
   */
  StagedObjects(
      Storage storage,
      StreamDescriptor stream,
      PreparedCommit commit,
      @Nullable String attempt,
      CompletableFuture<?> opened) {
    this.storage = storage;
    this.stream = stream;
    this.transaction = commit.stagingId();
    this.folder = StagingId.folderOf(commit, attempt);
    this.opened = opened;
  }

  @Override
  public CompletableFuture<?> submit(List<PendingSection> sections) {
    int number = objects.size();
    CompletableFuture<Uploaded> object =
        WalUploads.unlessFenced(
            storage,
            sections,
            opened.thenApplyAsync(done -> upload(number, sections), storage.executor()));
    objects.add(object);
    return object;
  }

  /** Each partition's sections, in the order in which they were written. */
  Map<Integer, List<WalSection>> awaitSections() {
    Map<Integer, List<WalSection>> byPartition = new TreeMap<>();
    for (CompletableFuture<Uploaded> object : objects) {
      Uploaded uploaded = Futures.await(object);
      for (int i = 0; i < uploaded.sections().size(); i++) {
        byPartition
            .computeIfAbsent(uploaded.partitions().get(i), partition -> new ArrayList<>())
            .add(uploaded.sections().get(i));
      }
    }
    return byPartition;
  }

  private Uploaded upload(int number, List<PendingSection> sections) {
    return new Uploaded(
        sections.stream().map(section -> section.log.partition()).toList(),
        WalProfiles.fetchIsLatency(storage, stream)
            ? WalUploads.appendToLedger(storage, stream, folder, transaction, sections)
            : WalUploads.upload(storage, stream, folder + "/" + number, sections));
  }
}
