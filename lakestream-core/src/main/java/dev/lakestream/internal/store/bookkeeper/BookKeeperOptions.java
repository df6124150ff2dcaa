package dev.lakestream.internal.store.bookkeeper;

import dev.lakestream.internal.option.Option;
import java.util.List;
import java.util.Map;

/** The catalog options that name a BookKeeper cluster. */
public final class BookKeeperOptions {
  private BookKeeperOptions() {}

  /** Reaches no server. */
  public static void check(Map<String, String> options) {
    Option.checkKnown(options.keySet(), List.of(), "BookKeeper");
  }
}
