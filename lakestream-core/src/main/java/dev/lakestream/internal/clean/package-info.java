/** Deletes the objects and records that nothing needs any more. */
package dev.lakestream.internal.clean;
