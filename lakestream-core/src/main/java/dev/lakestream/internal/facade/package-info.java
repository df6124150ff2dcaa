/** The public API, on top of the core. */
package dev.lakestream.internal.facade;
