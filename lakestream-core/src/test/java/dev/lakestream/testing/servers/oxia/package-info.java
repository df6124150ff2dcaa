/** A gRPC server that answers Oxia's real client, for machines that have no Oxia. */
package dev.lakestream.testing.servers.oxia;
