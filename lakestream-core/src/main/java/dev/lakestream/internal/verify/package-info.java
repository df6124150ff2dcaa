/** Checks a warehouse without changing it, and says what repairs each fault. */
package dev.lakestream.internal.verify;
