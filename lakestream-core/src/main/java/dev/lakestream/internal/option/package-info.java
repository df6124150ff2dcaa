/** Typed options, and the errors that users get for wrong ones. */
package dev.lakestream.internal.option;
