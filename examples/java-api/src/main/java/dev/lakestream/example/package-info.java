/** The public API, used with no engine. */
package dev.lakestream.example;
