package dev.lakestream.testing.servers.oxia;

import io.oxia.proto.DeleteRequest;
import io.oxia.proto.GetRequest;
import io.oxia.proto.GetResponse;
import io.oxia.proto.PutRequest;
import io.oxia.proto.PutResponse;
import io.oxia.proto.RangeScanResponse;
import io.oxia.proto.Status;
import io.oxia.proto.Version;
import io.oxia.proto.WriteRequest;
import io.oxia.proto.WriteResponse;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The records, sessions and sequence listeners of one shard. */
final class Shard {
  private static final long NONE = -1;
  private static final int SCAN_BATCH = 1000;

  @SuppressWarnings("ArrayRecordComponent")
  private record Stored(byte[] value, long version, long created, long session) {
    void describe(Version to) {
      to.setVersionId(version).setCreatedTimestamp(created);
    }
  }

  private record Session(int timeoutMillis, long heardMillis) {}

  private final NavigableMap<String, Stored> records;
  private final Map<Long, Session> sessions = new HashMap<>();
  private final Map<String, Set<Consumer<String>>> listeners = new ConcurrentHashMap<>();
  private long nextVersion;
  private long nextSession;

  Shard(KeyOrder order) {
    records = new TreeMap<>(order);
  }

  /** Puts, then deletes, then range deletes, as Oxia applies a batch. */
  synchronized WriteResponse write(WriteRequest batch) {
    expireSessions();
    WriteResponse response = new WriteResponse();
    batch.getPutsList().forEach(put -> put(put, response.addPut()));
    batch.getDeletesList().forEach(delete -> response.addDelete().setStatus(delete(delete)));
    for (var range : batch.getDeleteRangesList()) {
      records.subMap(range.getStartInclusive(), range.getEndExclusive()).clear();
      response.addDeleteRange().setStatus(Status.OK);
    }
    return response;
  }

  synchronized void get(GetRequest request, GetResponse response) {
    expireSessions();
    String key = request.getKey();
    String found =
        switch (request.getComparisonType()) {
          case EQUAL -> records.containsKey(key) ? key : null;
          case FLOOR -> records.floorKey(key);
          case CEILING -> records.ceilingKey(key);
          case LOWER -> records.lowerKey(key);
          case HIGHER -> records.higherKey(key);
        };
    if (found == null) {
      response.setStatus(Status.KEY_NOT_FOUND);
    } else {
      describe(Map.entry(found, records.get(found)), response);
    }
  }

  /** The first batch of a range. */
  synchronized RangeScanResponse scan(String from, boolean inclusive, String until) {
    expireSessions();
    RangeScanResponse response = new RangeScanResponse();
    var range = records.subMap(from, inclusive, until, false).entrySet().iterator();
    while (range.hasNext() && response.getRecordsCount() < SCAN_BATCH) {
      describe(range.next(), response.addRecord());
    }
    return response;
  }

  /** Tells the listener the sequence's highest key now and after each append, until cancelled. */
  synchronized Runnable listen(String prefix, Consumer<String> listener) {
    Set<Consumer<String>> all =
        listeners.computeIfAbsent(prefix, p -> ConcurrentHashMap.newKeySet());
    all.add(listener);
    String highest = highest(prefix);
    if (!highest.equals(prefix)) {
      listener.accept(highest);
    }
    return () -> all.remove(listener);
  }

  synchronized long openSession(int timeoutMillis) {
    sessions.put(nextSession, new Session(timeoutMillis, System.currentTimeMillis()));
    return nextSession++;
  }

  synchronized boolean keepAlive(long session) {
    expireSessions();
    long now = System.currentTimeMillis();
    return sessions.computeIfPresent(session, (id, old) -> new Session(old.timeoutMillis, now))
        != null;
  }

  synchronized void closeSession(long session) {
    sessions.remove(session);
    records.values().removeIf(stored -> stored.session == session);
  }

  private void expireSessions() {
    Map.copyOf(sessions)
        .forEach(
            (id, session) -> {
              if (System.currentTimeMillis() - session.heardMillis > session.timeoutMillis) {
                closeSession(id);
              }
            });
  }

  private void put(PutRequest put, PutResponse response) {
    boolean isAppend = put.getSequenceKeyDeltasCount() > 0;
    String key = isAppend ? nextKey(put) : put.getKey();
    long session = put.hasSessionId() ? put.getSessionId() : NONE;
    if (put.hasExpectedVersionId() && (isAppend || put.getExpectedVersionId() != version(key))) {
      response.setStatus(Status.UNEXPECTED_VERSION_ID);
    } else if (session != NONE && !sessions.containsKey(session)) {
      response.setStatus(Status.SESSION_DOES_NOT_EXIST);
    } else {
      Stored old = records.get(key);
      long created = old == null ? System.currentTimeMillis() : old.created;
      Stored stored = new Stored(put.getValue(), nextVersion++, created, session);
      records.put(key, stored);
      stored.describe(response.setStatus(Status.OK).setKey(key).setVersion());
      if (isAppend) {
        listeners.getOrDefault(put.getKey(), Set.of()).forEach(listener -> listener.accept(key));
      }
    }
  }

  private String nextKey(PutRequest put) {
    String[] numbers = highest(put.getKey()).substring(put.getKey().length()).split("-", -1);
    StringBuilder key = new StringBuilder(put.getKey());
    for (int i = 0; i < put.getSequenceKeyDeltasCount(); i++) {
      long last = i + 1 < numbers.length ? Long.parseLong(numbers[i + 1]) : 0;
      key.append(String.format(Locale.ROOT, "-%020d", last + put.getSequenceKeyDeltaAt(i)));
    }
    return key.toString();
  }

  /** The prefix itself if the sequence is empty. */
  private String highest(String prefix) {
    String key = records.lowerKey(prefix + "-" + Long.toUnsignedString(-1));
    return key != null && key.startsWith(prefix) ? key : prefix;
  }

  private Status delete(DeleteRequest delete) {
    if (delete.hasExpectedVersionId()
        && delete.getExpectedVersionId() != version(delete.getKey())) {
      return Status.UNEXPECTED_VERSION_ID;
    }
    return records.remove(delete.getKey()) == null ? Status.KEY_NOT_FOUND : Status.OK;
  }

  private long version(String key) {
    return records.containsKey(key) ? records.get(key).version : NONE;
  }

  private static void describe(Map.Entry<String, Stored> record, GetResponse to) {
    to.setStatus(Status.OK).setKey(record.getKey()).setValue(record.getValue().value);
    record.getValue().describe(to.setVersion());
  }
}
