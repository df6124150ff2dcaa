/** Checks a warehouse without changing it, and holds the repairs that its findings name. */
package dev.lakestream.internal.verify;
