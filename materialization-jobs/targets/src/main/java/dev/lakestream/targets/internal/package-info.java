/** What the targets that are servers share. Not API. */
package dev.lakestream.targets.internal;
