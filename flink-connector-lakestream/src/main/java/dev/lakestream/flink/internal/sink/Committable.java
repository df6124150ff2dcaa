package dev.lakestream.flink.internal.sink;

import dev.lakestream.internal.transaction.PreparedCommit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A prepared transaction on its way to the committer. It says how it must be committed, so a job
 * that is restored with another guarantee still does so.
 *
 * @param decision the name that the whole job's output is committed under; null to commit it alone
 * @param superseded whether it is an earlier attempt's, to be given up and not committed
 */
public record Committable(PreparedCommit commit, @Nullable UUID decision, boolean superseded) {}
