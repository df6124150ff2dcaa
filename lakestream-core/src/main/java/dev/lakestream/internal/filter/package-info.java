/** Conditions that let a scan pass over stored data without reading it. */
package dev.lakestream.internal.filter;
