package dev.lakestream.materialize.internal.delta;

import dev.lakestream.materialize.internal.copy.CopySpec;
import dev.lakestream.materialize.internal.files.FileTarget;
import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Target;
import java.util.Set;

/** Copies into Delta tables. */
public final class DeltaMaterializer implements Materializer {
  @Override
  public String name() {
    return "delta";
  }

  @Override
  public Set<Materializer.Feature> features() {
    return FileTarget.FEATURES;
  }

  @Override
  public Target open(Copy copy) {
    CopySpec spec = (CopySpec) copy;
    return new FileTarget(spec, new DeltaCopy(spec));
  }
}
