package dev.lakestream.internal.codec.base;

import java.util.List;

/** A producer's schema, with its references resolved. */
public interface ParsedSchema {
  /** The fields that are the top-level columns. */
  List<ExternalField> fields();

  /** A new codec for rows of those columns. */
  ValueCodec codec();
}
