/** The formats of record values: bytes to rows of column vectors, and back. */
package dev.lakestream.internal.codec;
