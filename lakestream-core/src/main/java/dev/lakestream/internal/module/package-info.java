/** Finds the optional modules, and turns their failures into ours. */
package dev.lakestream.internal.module;
