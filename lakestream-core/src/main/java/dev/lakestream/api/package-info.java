/**
 * The Lakestream API. Calls block unless they return a future, and fail with {@link
 * dev.lakestream.api.LakestreamException}. Its interfaces are for calling, not for implementing:
 * they may gain methods.
 */
package dev.lakestream.api;
