/**
 * Breaks real processes under load, and has other people's readers count the records afterwards.
 */
package dev.lakestream.e2e.faults;
