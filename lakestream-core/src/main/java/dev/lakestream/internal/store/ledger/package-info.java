/** WAL objects in the ledgers of Apache BookKeeper, through its optional module. */
package dev.lakestream.internal.store.ledger;
