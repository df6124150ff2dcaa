/** Opens a warehouse from its options, and wires the parts of the core together. */
package dev.lakestream.internal.warehouse;
