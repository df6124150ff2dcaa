/** The keys and values of the offset index, in Ursa's format and with no I/O. */
package dev.lakestream.internal.index;
