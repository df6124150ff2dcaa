package dev.lakestream.testing;

import dev.lakestream.module.internal.Bookies;
import dev.lakestream.module.internal.ModuleException;
import dev.lakestream.simulation.model.Ledger;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** BookKeeper in memory, for injecting faults. As there, a deleted ledger still takes appends. */
public final class MemoryBookies implements Bookies {
  /** Runs after an append has been stored and before it is acknowledged. */
  public volatile Runnable afterAppend = () -> {};

  private final AtomicLong ids = new AtomicLong();
  private final Map<Long, List<byte[]>> ledgers = new ConcurrentHashMap<>();

  public static ModuleException outage() {
    return new ModuleException(ModuleException.Kind.UNAVAILABLE, "Injected: no bookie.", null);
  }

  public Set<Long> ledgerIds() {
    return Set.copyOf(ledgers.keySet());
  }

  @Override
  public Ledger create(String token) {
    long id = ids.incrementAndGet();
    List<byte[]> entries = new CopyOnWriteArrayList<>();
    ledgers.put(id, entries);
    return new Ledger() {
      @Override
      public long id() {
        return id;
      }

      @Override
      public long append(byte[] content, int entryBytes) {
        int first;
        synchronized (this) {
          first = entries.size();
          for (int at = 0; at < content.length; at += entryBytes) {
            entries.add(Arrays.copyOfRange(content, at, Math.min(content.length, at + entryBytes)));
          }
        }
        afterAppend.run();
        return first;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public byte[] read(long id, String token, long first, long last) {
    List<byte[]> entries = ledgers.get(id);
    if (entries == null) {
      throw new ModuleException(ModuleException.Kind.NOT_FOUND, "No ledger " + id + ".", null);
    }
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    LongStream.rangeClosed(first, last)
        .forEach(entry -> joined.writeBytes(entries.get((int) entry)));
    return joined.toByteArray();
  }

  @Override
  public void delete(long id, String token) {
    ledgers.remove(id);
  }

  @Override
  public void close() {}
}
