package dev.lakestream.flink.internal.sink;

import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.PreparedCommit;
import dev.lakestream.internal.write.Transactions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.Committer;

/**
 * Makes prepared transactions visible.
 *
 * <p>Flink calls it once for each checkpoint, oldest first, also after a restore or a rescale, and
 * a writer has at most one transaction in each. So a writer's order holds as long as every failure
 * is thrown: Flink would drop a request that is marked as failed, and go on to the next.
 */
final class TransactionCommitter implements Committer<Committable> {
  private final Warehouse warehouse;

  TransactionCommitter(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @Override
  public void commit(Collection<CommitRequest<Committable>> requests) {
    Transactions transactions = warehouse.transactions();
    Map<UUID, List<PreparedCommit>> byDecision = new LinkedHashMap<>();
    for (CommitRequest<Committable> request : requests) {
      Committable committable = request.getCommittable();
      UUID decision = committable.decision();
      if (decision == null) {
        transactions.commit(committable.commit());
      } else {
        byDecision.computeIfAbsent(decision, name -> new ArrayList<>()).add(committable.commit());
      }
    }
    byDecision.forEach(transactions::commitOnce);
  }

  @Override
  public void close() {
    warehouse.close();
  }
}
