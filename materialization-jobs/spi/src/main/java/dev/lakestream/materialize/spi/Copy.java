package dev.lakestream.materialize.spi;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Which table a target is to keep, and how. Names are users' text, and need quoting. */
public interface Copy {
  /** The table's namespace. */
  String namespace();

  /** The table's name in it. */
  String table();

  /** The name of the job's connection that it uses. */
  String connectionName();

  /** That connection's options, secrets included. Empty if the job has none of that name. */
  Map<String, String> connection();

  /** The options {@code copy.NAME.*} that are set, without that prefix. */
  Map<String, String> options();

  /** The options {@code copy.NAME.properties.*}, without that prefix. */
  Map<String, String> properties();

  /** How long after its {@code _stream_timestamp} a row is to be deleted. */
  Optional<Duration> rowRetention();
}
