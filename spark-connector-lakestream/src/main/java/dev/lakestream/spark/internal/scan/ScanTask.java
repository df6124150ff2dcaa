package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.ScanPlanner;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** What one Spark task reads. No two pieces are of the same partition. */
record ScanTask(StreamDescriptor stream, List<ScanPlanner.Piece> pieces)
    implements InputPartition {}
