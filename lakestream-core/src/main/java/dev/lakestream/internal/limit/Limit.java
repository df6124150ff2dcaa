package dev.lakestream.internal.limit;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import java.util.Locale;

/** Every limit on what users bring. The manual lists them in this order. */
public enum Limit {
  RECORD_BYTES(32 << 20, "bytes", "Split it, or store it elsewhere and write a reference"),
  RECORD_HEADERS(10_000, "headers", "Move some into the value"),
  BATCH_BYTES(64 << 20, "bytes", "Have its producer send smaller batches"),
  BATCH_ITEMS(1_000_000, "records or headers", "Have its producer send smaller batches"),
  JSON_DEPTH(1000, "levels", "Flatten the value"),
  AVRO_DEPTH(1000, "levels", "Flatten the value"),
  AVRO_EMPTY_ITEMS(1024, "array items that take no bytes", "Store their count instead"),
  /** It is protobuf-java's. */
  PROTOBUF_DEPTH(100, "levels", "Flatten the value"),
  PARTITIONS(10_000, "partitions", "Spread the records over several streams"),
  FIELDS(5000, "fields", "Put some in a MAP, or split the stream"),
  TYPE_DEPTH(32, "levels", "Flatten the column"),
  /** Every load reads the record whole, and a gRPC message holds 4 MiB. */
  CATALOG_RECORD_BYTES(
      2 << 20, "bytes", "Shorten its comments, schema texts or properties, or go on in a new one"),
  SCHEMA_CHARACTERS(4 << 20, "characters", "Remove the types that its records do not use"),
  SCHEMA_REFERENCES(200, "references", "Use fewer references"),
  SCHEMA_DEPTH(100, "nested types", "Flatten it"),
  SCHEMA_FIELDS(20_000, "fields", "Use its large types in fewer places"),
  STREAM_NAME(StreamId.MAX_NAME_LENGTH, "characters", "Shorten it"),
  COLUMN_NAME(1000, "characters", "Shorten it, or the names of the rows around it"),
  CURSOR_NAME(200, "characters", "Shorten it"),
  OTHER_NAME(1000, "characters", "Shorten it"),
  MANIFEST_BYTES(256 << 20, "bytes", "Write with fewer tasks, or to fewer partitions at a time");

  private final int most;
  private final String unit;
  private final String fix;

  Limit(int most, String unit, String fix) {
    this.most = most;
    this.unit = unit;
    this.fix = fix;
  }

  public int most() {
    return most;
  }

  /** The limit with its unit, such as "32 MiB" or "5,000 fields". */
  public String amount() {
    return unit.equals("bytes")
        ? (most >> 20) + " MiB"
        : String.format(Locale.ROOT, "%,d %s", most, unit);
  }

  /** Why something is refused, and the fix, to follow a colon. It has no full stop at its end. */
  public String refusal() {
    return "it is over the limit of " + amount() + ". " + fix;
  }

  /** {@code action} finishes the sentence "Cannot". */
  public void check(long found, String action) {
    if (found > most) {
      throw INVALID.error("Cannot %s: %s.", action, refusal());
    }
  }
}
