/** What every format shares: the rules of each type's values, and varints. */
package dev.lakestream.internal.codec.base;
