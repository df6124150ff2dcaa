package dev.lakestream.internal.wal;

/** The codecs that batches are written with. Reading also takes none, gzip and snappy. */
public enum Compression {
  LZ4,
  ZSTD
}
