/** What the runners behind {@code ./lakestream} share: arguments, scripts, output and failures. */
package dev.lakestream.runner;
