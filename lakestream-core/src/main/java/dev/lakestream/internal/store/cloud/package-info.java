/** The object store on Google Cloud Storage and Azure Blob Storage, through their modules. */
package dev.lakestream.internal.store.cloud;
