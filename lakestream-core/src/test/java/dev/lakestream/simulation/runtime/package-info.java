/** Runs the threads of many processes one at a time, on a virtual clock, from one seed. */
package dev.lakestream.simulation.runtime;
