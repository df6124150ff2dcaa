/** How the mirror job works. Not API. */
package dev.lakestream.mirror.internal;
