package dev.lakestream.internal.catalog;

import java.io.Serializable;

/**
 * What readers and writers must know of a stream that belongs to an Ursa cluster.
 *
 * @param compactedFolder where its Parquet files are, as a key of the warehouse's object store
 * @param logAppendTime whether writers must stamp records with the time of writing
 * @param timeZone the zone in which the cluster dates its WAL objects
 */
public record Attachment(String compactedFolder, boolean logAppendTime, String timeZone)
    implements Serializable {}
