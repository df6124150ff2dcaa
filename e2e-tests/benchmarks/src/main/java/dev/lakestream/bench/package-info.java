/** The cases that {@code e2e-tests/bench} runs. Each checks its result. */
package dev.lakestream.bench;
