/** What users declare of copies, checked against a stream's columns. The job carries them out. */
package dev.lakestream.internal.copy;
