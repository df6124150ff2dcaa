/** Records as JSON objects, and the columns of a JSON Schema. */
package dev.lakestream.internal.codec.json;
