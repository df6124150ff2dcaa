/** The optional module that keeps WAL objects in Apache BookKeeper's ledgers. */
package dev.lakestream.bookkeeper.internal;
