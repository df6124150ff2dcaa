/** Google Cloud Storage, through the JSON client of its SDK. */
package dev.lakestream.gcs.internal;
