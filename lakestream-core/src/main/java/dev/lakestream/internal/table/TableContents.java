package dev.lakestream.internal.table;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The current version of a table.
 *
 * @param position the journal position that it has reached
 * @param foreignCommit see {@link LakeTable#foreignCommit()}
 * @param fileSizes by key, or by address for a file outside the table's folder
 * @param repeatedFiles those that it holds more than once
 */
public record TableContents(
    long position,
    @Nullable String foreignCommit,
    Map<String, Long> fileSizes,
    Set<String> repeatedFiles) {}
