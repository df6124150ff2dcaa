/** What the stages share: their threads, their retries, and which streams they work on. */
package dev.lakestream.materialize.internal.run;
