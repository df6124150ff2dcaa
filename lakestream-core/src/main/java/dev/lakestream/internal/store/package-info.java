/** The two stores that hold all state: one for objects, one for metadata. */
package dev.lakestream.internal.store;
