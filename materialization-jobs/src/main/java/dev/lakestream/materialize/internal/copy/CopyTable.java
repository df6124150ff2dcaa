package dev.lakestream.materialize.internal.copy;

import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.util.List;

/** A copy's target while it is open. Opening it creates or evolves its table. */
final class CopyTable {
  private final Targets targets;
  private final StreamDescriptor stream;
  private final CopyPolicy policy;
  private final Target target;
  private final TableTemplate.Name table;
  private Bookmark bookmark;

  CopyTable(Targets targets, StreamDescriptor stream, CopyPolicy policy, Target target)
      throws IOException {
    this.targets = targets;
    this.stream = stream;
    this.policy = policy;
    this.target = target;
    TableTemplate.Name name = StreamCopies.tableOf(policy, stream);
    this.table = name;
    Bookmarks bookmarks =
        new Bookmarks(
            targets.warehouse().storage(),
            stream,
            policy,
            new Evolution(policy, targets.allowedChanges(policy)));
    Bookmark stored = target.bookmark().map(text -> Bookmark.parse(text, name)).orElse(null);
    bookmark = stored == null ? bookmarks.first() : bookmarks.adapt(stored, name);
    target.define(TableLayout.of(bookmark.shape()));
    if (!bookmark.equals(stored)) {
      target.commit(bookmark.toText());
    }
  }

  Bookmark bookmark() {
    return bookmark;
  }

  /** Makes one commit toward these offsets, and returns how many records it delivered. */
  long advance(List<Long> ends) throws IOException {
    RejectedRecords rejected = new RejectedRecords(targets, stream, policy);
    Transfer transfer =
        new Transfer(targets.warehouse().storage(), stream, policy, target, bookmark, rejected);
    List<Long> offsets = transfer.run(ends);
    Bookmark next = bookmark.movedTo(offsets, rejected.count() + transfer.skippedOffsets());
    rejected.deliver(next, table);
    target.commit(next.toText());
    bookmark = next;
    return transfer.records() - rejected.count();
  }
}
