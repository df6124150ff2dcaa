/** The sink at run time: its writers, its committer, and the state that they keep. */
package dev.lakestream.flink.internal.sink;
