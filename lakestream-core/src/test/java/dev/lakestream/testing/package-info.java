/** Support that the tests of all modules share. */
package dev.lakestream.testing;
