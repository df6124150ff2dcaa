package dev.lakestream.internal.store.ledger;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The catalog options that name a BookKeeper cluster. */
public record BookKeeperOptions(
    String uri, int writeQuorum, int ackQuorum, Duration retryTimeout, boolean tls) {
  private static final int MOST_COPIES = 16;

  private static final Option<String> SERVICE_URI =
      new Option<>(
          "bookkeeper.uri",
          "",
          "the cluster's metadataServiceUri, such as zk://host1:2181;host2:2181/ledgers",
          BookKeeperOptions::checkedUri);
  private static final Option<Integer> WRITE_QUORUM =
      Option.integer("bookkeeper.write-quorum", 2, 1, MOST_COPIES);
  private static final Option<Integer> ACK_QUORUM =
      Option.integer("bookkeeper.ack-quorum", 2, 1, MOST_COPIES);
  private static final Option<Duration> RETRY_TIMEOUT =
      Option.duration("bookkeeper.retry-timeout", "30 s");

  private static final Option<Boolean> TLS = Option.flag("bookkeeper.tls", false);

  // An upload must leave time for its index record, which has ten minutes in all.
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

  /** Reaches no server. */
  public static void check(Map<String, String> options) {
    var unused = of(options);
  }

  /** Empty if there are no options. */
  public static Optional<BookKeeperOptions> of(Map<String, String> options) {
    if (options.isEmpty()) {
      return Optional.empty();
    }
    Option.checkKnown(
        options.keySet(),
        List.of(
            SERVICE_URI.key(),
            WRITE_QUORUM.key(),
            ACK_QUORUM.key(),
            RETRY_TIMEOUT.key(),
            TLS.key()),
        "BookKeeper");
    BookKeeperOptions parsed =
        new BookKeeperOptions(
            SERVICE_URI.get(options),
            WRITE_QUORUM.get(options),
            ACK_QUORUM.get(options),
            RETRY_TIMEOUT.get(options),
            TLS.get(options));
    if (parsed.ackQuorum() > parsed.writeQuorum()) {
      throw INVALID.error(
          "Option '%s' is %d, but '%s' writes to only %d. Lower the one, or raise the other.",
          ACK_QUORUM.key(), parsed.ackQuorum(), WRITE_QUORUM.key(), parsed.writeQuorum());
    }
    if (parsed.retryTimeout().compareTo(LONGEST_RETRY) > 0) {
      throw INVALID.error(
          "Option '%s' is longer than a write may take. Set it to %d min or less.",
          RETRY_TIMEOUT.key(), LONGEST_RETRY.toMinutes());
    }
    return Optional.of(parsed);
  }

  private static String checkedUri(String text) {
    if (!text.matches("(?i)zk(\\+\\w+)?://[\\w.:;,\\[\\]-]+/[^\\s?#]+")) {
      throw new IllegalArgumentException(text);
    }
    int path = text.indexOf("://");
    // ZooKeeper's own lists have commas.
    return text.substring(0, path).toLowerCase(Locale.ROOT)
        + text.substring(path).replace(',', ';').replaceFirst("/+$", "");
  }
}
