/** Programs that drive the core as the engines, the materialization job and an operator do. */
package dev.lakestream.simulation.actors;
