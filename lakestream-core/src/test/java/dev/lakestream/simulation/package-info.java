/**
 * A deterministic simulation of the core. One seed decides the actors, the faults and the order of
 * every step.
 */
package dev.lakestream.simulation;
