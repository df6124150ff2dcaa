/** Reading: one path over compacted files and WAL objects, for records or for typed rows. */
package dev.lakestream.internal.read;
