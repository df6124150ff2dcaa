package dev.lakestream.simulation.stores;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A metadata store that remembers each moment of its past, as a deposed leader would show it. */
public final class MemoryMetadata implements MetadataStore {
  private static final long NOW = Long.MAX_VALUE;

  /** Siblings are neighbours in it. */
  private final NavigableMap<String, Version> records;

  private final InstantSource clock;
  private final long moment;
  private long writes;

  /** {@code entry} is null for a delete. */
  private record Version(long moment, Entry entry, Version before) {}

  public MemoryMetadata(InstantSource clock) {
    this(new TreeMap<>(), clock, NOW);
  }

  private MemoryMetadata(NavigableMap<String, Version> records, InstantSource clock, long moment) {
    this.records = records;
    this.clock = clock;
    this.moment = moment;
  }

  /** How many changes it has had. */
  public synchronized long moment() {
    return writes;
  }

  /** For reading only. */
  MemoryMetadata asOf(long earlier) {
    return new MemoryMetadata(records, clock, earlier);
  }

  public synchronized List<Entry> entries() {
    return visible(records, Integer.MAX_VALUE);
  }

  @Override
  public synchronized Optional<Entry> get(Key key) {
    return Optional.ofNullable(entryOf(records.get(place(key))));
  }

  @Override
  public synchronized Optional<Entry> floor(Key key) {
    return first(records.subMap(family(key), true, place(key), true).descendingMap());
  }

  @Override
  public synchronized Optional<Entry> higher(Key key) {
    return first(records.subMap(place(key), false, family(key) + "\uffff", false));
  }

  @Override
  public synchronized List<Entry> scan(Key from, Key until, int limit) {
    from.requireSibling(until);
    return place(from).compareTo(place(until)) >= 0
        ? List.of()
        : visible(records.subMap(place(from), place(until)), limit);
  }

  @Override
  public synchronized Entry put(Key key, byte[] value) {
    long created = get(key).map(Entry::createdMillis).orElseGet(clock::millis);
    Entry entry = new Entry(key, value.clone(), writes + 1, created);
    change(key, entry);
    return entry;
  }

  @Override
  public synchronized Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
    return versionOf(key) == expectedVersion ? Optional.of(put(key, value)) : Optional.empty();
  }

  @Override
  public synchronized Entry append(Key prefix, byte[] value, long... deltas) {
    if (prefix.partitionKey() == null || deltas.length == 0 || deltas[0] <= 0) {
      throw new IllegalArgumentException("A sequence needs a partition key and a first delta");
    }
    String start = prefix.path() + "-";
    String[] highest =
        floor(new Key(start + "\uffff", prefix.partitionKey()))
            .map(entry -> entry.key().path())
            .filter(path -> path.startsWith(start))
            .map(path -> path.substring(start.length()).split("-", -1))
            .orElse(new String[0]);
    StringBuilder path = new StringBuilder(prefix.path());
    for (int i = 0; i < deltas.length; i++) {
      String number =
          Long.toString(deltas[i] + (i < highest.length ? Long.parseLong(highest[i]) : 0));
      path.append('-').append("0".repeat(20 - number.length())).append(number);
    }
    return put(new Key(path.toString(), prefix.partitionKey()), value);
  }

  @Override
  public synchronized void delete(Key key) {
    get(key).ifPresent(found -> change(key, null));
  }

  @Override
  public synchronized boolean deleteIf(Key key, long expectedVersion) {
    boolean matches = expectedVersion != ABSENT && versionOf(key) == expectedVersion;
    if (matches) {
      change(key, null);
    }
    return matches;
  }

  @Override
  public synchronized void deleteRange(Key from, Key until) {
    List<Entry> doomed = scan(from, until, Integer.MAX_VALUE);
    // One moment for all, so that no stale read sees half of it.
    long at = ++writes;
    doomed.forEach(
        entry -> records.compute(place(entry.key()), (place, old) -> new Version(at, null, old)));
  }

  @Override
  public void close() {}

  private void change(Key key, Entry entry) {
    records.compute(place(key), (place, old) -> new Version(++writes, entry, old));
  }

  private long versionOf(Key key) {
    return get(key).map(Entry::version).orElse(ABSENT);
  }

  private Optional<Entry> first(Map<String, Version> range) {
    return visible(range, 1).stream().findFirst();
  }

  private List<Entry> visible(Map<String, Version> range, int limit) {
    List<Entry> entries = new ArrayList<>();
    for (Iterator<Version> all = range.values().iterator();
        entries.size() < limit && all.hasNext(); ) {
      Entry entry = entryOf(all.next());
      if (entry != null) {
        entries.add(entry);
      }
    }
    return entries;
  }

  private Entry entryOf(Version newest) {
    Version version = newest;
    while (version != null && version.moment() > moment) {
      version = version.before();
    }
    return version == null ? null : version.entry();
  }

  private static String family(Key key) {
    return key.parent() + "\0" + key.partitionKey() + "\0";
  }

  private static String place(Key key) {
    return family(key) + new String(key.name().getBytes(UTF_8), ISO_8859_1);
  }
}
