/** Stores in memory, and all that can go wrong on the way to them. */
package dev.lakestream.simulation.stores;
