/** One partition's index: what its records say, how to look them up, and which of them count. */
package dev.lakestream.internal.log;
