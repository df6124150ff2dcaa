/** The entry to the Lakestream API: {@link dev.lakestream.Lakestream}. */
package dev.lakestream;
