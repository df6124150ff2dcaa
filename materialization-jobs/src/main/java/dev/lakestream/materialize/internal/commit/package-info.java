/**
 * The second stage: offers the files to each stream's journal, brings index and tables up to it,
 * and cleans.
 */
package dev.lakestream.materialize.internal.commit;
