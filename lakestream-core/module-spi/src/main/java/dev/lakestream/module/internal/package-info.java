/**
 * What the core and its optional modules share. It names only JDK types and is never relocated, so
 * one module's jar serves every bundle. It is not API: a module belongs to one release.
 */
package dev.lakestream.module.internal;
