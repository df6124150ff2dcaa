/** Metadata in a namespace of an Oxia cluster. */
package dev.lakestream.internal.store.oxia;
