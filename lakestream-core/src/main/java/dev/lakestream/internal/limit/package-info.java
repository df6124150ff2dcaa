/** How much of each thing is accepted, and the checks that refuse more before it costs anything. */
package dev.lakestream.internal.limit;
