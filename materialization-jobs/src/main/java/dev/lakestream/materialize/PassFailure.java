package dev.lakestream.materialize;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.StoredJson;

/** Something that one pass could not do, on its way to the {@link VerdictOperator}. */
record PassFailure(LakestreamException.Kind kind, String message) {
  static PassFailure of(LakestreamException failure) {
    return new PassFailure(failure.kind(), String.valueOf(failure.getMessage()));
  }

  static PassFailure parse(byte[] bytes) {
    return StoredJson.read(bytes, PassFailure.class, "a failure of the job");
  }

  byte[] toBytes() {
    return StoredJson.write(this);
  }
}
