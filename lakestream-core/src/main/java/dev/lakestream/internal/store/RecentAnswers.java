package dev.lakestream.internal.store;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Answers that a process may go by for some seconds. One that is in use is renewed in the
 * background, so a busy caller never waits for it. Safe from any thread.
 */
public final class RecentAnswers {
  private static final long RENEW_MILLIS = 5_000;
  private static final long EXPIRE_MILLIS = 15_000;

  /** Oldest first. */
  private final Map<String, Answer> answers = new LinkedHashMap<>();

  private record Answer(boolean value, long askedMillis, AtomicBoolean renewing) {}

  /** Never waits. The answer may have expired. */
  public synchronized Optional<Boolean> findLast(String question) {
    return Optional.ofNullable(answers.get(question)).map(Answer::value);
  }

  public boolean get(Storage storage, String question, BooleanSupplier fetch) {
    Answer known;
    synchronized (this) {
      known = answers.get(question);
    }
    long now = storage.now();
    if (known == null || now - known.askedMillis() >= EXPIRE_MILLIS) {
      return ask(question, now, fetch);
    }
    if (now - known.askedMillis() >= RENEW_MILLIS && !known.renewing().getAndSet(true)) {
      // If this fails, the answer expires, and a caller then meets the failure itself.
      var unused = storage.async(() -> ask(question, now, fetch));
    }
    return known.value();
  }

  private boolean ask(String question, long now, BooleanSupplier fetch) {
    boolean value = fetch.getAsBoolean();
    synchronized (this) {
      answers.remove(question);
      Iterator<Answer> oldest = answers.values().iterator();
      while (oldest.hasNext() && now - oldest.next().askedMillis() >= EXPIRE_MILLIS) {
        oldest.remove();
      }
      answers.put(question, new Answer(value, now, new AtomicBoolean()));
    }
    return value;
  }

  /** After a change that this process has made, so that its next statement sees it. */
  public synchronized void forgetAll() {
    answers.clear();
  }
}
