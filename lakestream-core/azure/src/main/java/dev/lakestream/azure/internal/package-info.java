/** Azure Blob Storage, through its SDK. */
package dev.lakestream.azure.internal;
