/** System tables and procedures, described as data that each engine serves in its own types. */
package dev.lakestream.internal.operate;
