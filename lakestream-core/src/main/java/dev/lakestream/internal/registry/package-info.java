/** A Confluent-compatible schema registry: its client, its framing, and what we keep of it. */
package dev.lakestream.internal.registry;
