/**
 * Reading: {@code plan} chooses slices of logs, {@code scan} follows their index and fetches their
 * objects, and {@code decode} makes batches of those. Here is what all three speak of.
 */
package dev.lakestream.internal.read;
