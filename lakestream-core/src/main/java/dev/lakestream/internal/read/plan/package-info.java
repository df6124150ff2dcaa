/** Finds offsets and counts, and cuts what is to be read into slices. */
package dev.lakestream.internal.read.plan;
