/** What the writers were promised, and the invariants that hold the stores to it. */
package dev.lakestream.simulation.model;
