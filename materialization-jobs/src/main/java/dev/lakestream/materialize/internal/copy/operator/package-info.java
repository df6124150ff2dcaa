/** The last stage: the Flink operators that find the copies and run them. */
package dev.lakestream.materialize.internal.copy.operator;
