/** Follows the index of many slices at once, and fetches what it names ahead of the reader. */
package dev.lakestream.internal.read.scan;
