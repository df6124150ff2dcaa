package dev.lakestream.bench;

import java.io.Serializable;
import java.util.Map;

/** A stream and its catalog options, or a topic and the settings that reach its broker. */
public record Target(String name, Map<String, String> options) implements Serializable {}
