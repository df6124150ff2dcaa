/** Stores in a folder of one machine, which any number of its processes may share. */
package dev.lakestream.internal.store.local;
