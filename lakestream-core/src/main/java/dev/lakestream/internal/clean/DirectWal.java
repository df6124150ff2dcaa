package dev.lakestream.internal.clean;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.wal.WalObject;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One look at the WAL objects of at-least-once writers, an hour's folder at a time. All streams
 * share those folders, and no listing of streams can be proved complete. So an object itself is
 * asked which logs it holds, and stays unless each is either scanned or fenced.
 */
final class DirectWal {
  private static final Logger LOG = LoggerFactory.getLogger(DirectWal.class);
  private static final DateTimeFormatter SECOND_FOLDER =
      DateTimeFormatter.ofPattern("'wal'/yyyy/MM/dd/HH/mm/ss", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final int USUAL_HEADER_BYTES = 16 * 1024;

  private final Pass pass;
  private final Storage storage;
  private final Streams streams;
  private final Layout layout;
  private final WalNames index;

  DirectWal(Pass pass, Streams streams) {
    this.pass = pass;
    this.storage = pass.storage();
    this.streams = streams;
    this.layout = new Layout(storage);
    this.index = new WalNames(pass);
  }

  void clean() {
    Set<String> hours = layout.walHours();
    if (hours.isEmpty()) {
      return;
    }
    // An object's deadline counts from the date in its name, even if its writer's clock is ahead.
    String notYet = SECOND_FOLDER.format(storage.clock().instant().plusSeconds(1));
    for (StreamDescriptor stream : storage.retrying(streams::listAll)) {
      pass.attempt(stream.ref(), () -> index.scan(stream));
    }
    hours.forEach(hour -> pass.attemptShared(() -> clean(hour, notYet)));
  }

  private void clean(String hour, String notYet) {
    List<Listed> unreferenced =
        layout.walObjects(hour).stream()
            .filter(object -> object.key().compareTo(notYet) < 0 && !index.mayName(object.key()))
            .toList();
    new Sightings(pass, hour).collect(unreferenced, this::prove);
  }

  private List<Listed> prove(List<Listed> due) {
    List<long[]> logs = pass.inParallel(due, this::fetchLogIds);
    List<Long> all = logs.stream().flatMapToLong(Arrays::stream).distinct().boxed().toList();
    Set<Long> safe = new HashSet<>(all.stream().filter(index::knows).toList());
    index.prove(safe);
    List<Long> unknown = all.stream().filter(log -> !index.knows(log)).toList();
    pass.inParallel(unknown, log -> Fences.isRaised(storage, log) ? List.of(log) : List.<Long>of())
        .forEach(safe::addAll);
    return IntStream.range(0, due.size())
        .filter(i -> logs.get(i).length > 0 && Arrays.stream(logs.get(i)).allMatch(safe::contains))
        .mapToObj(due::get)
        .filter(object -> !index.mayName(object.key()))
        .toList();
  }

  /** None if the object is gone or damaged. */
  private long[] fetchLogIds(Listed object) {
    try {
      byte[] head = fetchHead(object, USUAL_HEADER_BYTES);
      WalObject.checkVersion(head, "WAL object " + storage.objects().uri(object.key()));
      long needed =
          head.length < Integer.BYTES ? 0 : Integer.BYTES + (long) ByteBuffer.wrap(head).getInt();
      return WalObject.logIds(
          needed > head.length && needed <= object.size() ? fetchHead(object, needed) : head);
    } catch (LakestreamException e) {
      if (e.kind() == LakestreamException.Kind.CORRUPT) {
        LOG.warn(
            "Keeping {}, which no index seems to name: {}. Delete it if it is not needed.",
            storage.objects().uri(object.key()),
            e.getMessage());
      } else if (e.kind() != LakestreamException.Kind.NOT_FOUND) {
        throw e;
      }
      return new long[0];
    }
  }

  private byte[] fetchHead(Listed object, long length) {
    return storage.objects().get(object.key(), 0, (int) Math.min(length, object.size()));
  }
}
