/** Ledgers in Apache BookKeeper, through its optional module. */
package dev.lakestream.internal.store.bookkeeper;
