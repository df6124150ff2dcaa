/**
 * Exactly once: WAL objects are staged outside the index, and one decision later puts them in it.
 */
package dev.lakestream.internal.transaction;
