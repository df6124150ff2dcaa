package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;

/** Why each step of a stream's materialization last failed, for as long as it keeps failing. */
public final class LastErrors {
  private static final String FOLDER = "/lakestream/errors";
  private static final int LONGEST_MESSAGE = 2000;

  private final Storage storage;
  private final Documents<Failure> failures;

  /** The steps that fail and recover apart. Their names are stored. */
  public enum Step {
    PLAN,
    TASK,
    COMMIT,
    UPKEEP,
    CLEAN,
    ICEBERG,
    DELTA;

    /** The step that brings the tables of a format up to the journal. */
    public static Step of(StreamOptions.TableKind format) {
      return valueOf(format.name());
    }
  }

  /** One failure, at that time. */
  public record Failure(String message, long millis) {
    static Failure of(String message, long millis) {
      return new Failure(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)), millis);
    }
  }

  public LastErrors(Storage storage) {
    this.storage = storage;
    this.failures = new Documents<>(storage, Failure.class);
  }

  public Optional<Failure> find(StreamRef stream, Step step) {
    return failures.find(key(stream, step)).map(Documents.Stored::value);
  }

  /** The message must hold no secret. */
  public void put(StreamRef stream, Step step, String message) {
    failures.put(key(stream, step), Failure.of(message, storage.now()));
  }

  /** Writes nothing if there is none. */
  public void clear(StreamRef stream, Step step) {
    failures.find(key(stream, step)).ifPresent(this::delete);
  }

  private void delete(Documents.Stored<Failure> stored) {
    storage.metadata().deleteIf(stored.key(), stored.version());
  }

  private static Key key(StreamRef stream, Step step) {
    return Key.of(FOLDER + "/" + stream.incarnation() + "/" + step);
  }
}
