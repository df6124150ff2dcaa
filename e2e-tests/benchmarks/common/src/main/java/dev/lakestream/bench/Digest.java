package dev.lakestream.bench;

import java.io.Serializable;
import java.util.zip.CRC32C;

/** Stands for some records, in any order. One that is lost, doubled or changed changes it. */
public record Digest(long records, long bytes, long checksum) implements Serializable {
  public static final Digest EMPTY = new Digest(0, 0, 0);
  public static final int WHOLE = Integer.MAX_VALUE;

  public Digest plus(Digest other) {
    return new Digest(records + other.records, bytes + other.bytes, checksum + other.checksum);
  }

  /** Gathers a digest, on one thread. */
  public static final class Builder {
    private final CRC32C crc = new CRC32C();
    private final int checkedBytes;
    private long records;
    private long bytes;
    private long checksum;

    /** The checksum covers so many of each record's first bytes. */
    public Builder(int checkedBytes) {
      this.checkedBytes = checkedBytes;
    }

    public void add(byte[] value) {
      crc.reset();
      crc.update(value, 0, Math.min(value.length, checkedBytes));
      checksum += crc.getValue();
      bytes += value.length;
      records++;
    }

    public Digest build() {
      return new Digest(records, bytes, checksum);
    }
  }
}
