/** A target for copies, from outside the job. */
package dev.lakestream.examples.jsonl;
