package dev.lakestream.materialize.internal.run;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.StoredJson;

/** Something that one pass could not do, on its way to the {@code VerdictOperator}. */
public record PassFailure(LakestreamException.Kind kind, String message) {
  public static PassFailure of(LakestreamException failure) {
    return new PassFailure(failure.kind(), String.valueOf(failure.getMessage()));
  }

  public static PassFailure parse(byte[] bytes) {
    return StoredJson.read(bytes, PassFailure.class, "a failure of the job");
  }

  public byte[] toBytes() {
    return StoredJson.write(this);
  }
}
