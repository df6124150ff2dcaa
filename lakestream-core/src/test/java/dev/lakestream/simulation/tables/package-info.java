/**
 * The tables of a simulated warehouse: the real formats, or lists of files that are far cheaper.
 */
package dev.lakestream.simulation.tables;
