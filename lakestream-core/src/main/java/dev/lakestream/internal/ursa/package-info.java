/** Attached mode: an Ursa or UFK cluster's catalog and buckets, seen as a warehouse. */
package dev.lakestream.internal.ursa;
