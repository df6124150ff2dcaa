/** Copies as OpenSearch indexes. Not API. */
package dev.lakestream.targets.internal.opensearch;
