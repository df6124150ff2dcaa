package dev.lakestream.materialize.internal.copy;

import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.copy.TableTemplate;
import dev.lakestream.internal.warehouse.Secrets;
import dev.lakestream.internal.warehouse.TablePlace;
import dev.lakestream.materialize.spi.Copy;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** What a target is told of a copy. The table formats also find their store here. */
public record CopySpec(Targets targets, CopyPolicy policy, TableTemplate.Name name)
    implements Copy {
  public TablePlace place() {
    return targets.placeOf(policy);
  }

  @Override
  public String namespace() {
    return name.namespace();
  }

  @Override
  public String table() {
    return name.table();
  }

  @Override
  public String connectionName() {
    return policy.connection();
  }

  @Override
  public Map<String, String> connection() {
    return Secrets.resolve(targets.file().connection(connectionName()));
  }

  @Override
  public Map<String, String> options() {
    return policy.options();
  }

  @Override
  public Map<String, String> properties() {
    return policy.properties();
  }

  @Override
  public Optional<Duration> rowRetention() {
    return policy.get(CopyOptions.ROW_RETENTION);
  }
}
