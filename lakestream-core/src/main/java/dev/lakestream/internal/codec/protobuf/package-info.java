/** Records as Protobuf messages. Wire parses .proto text; the bytes are read and written here. */
package dev.lakestream.internal.codec.protobuf;
