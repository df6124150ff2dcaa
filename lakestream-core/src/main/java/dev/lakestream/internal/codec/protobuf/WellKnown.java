package dev.lakestream.internal.codec.protobuf;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The types that a schema may import without a reference to them. */
final class WellKnown {
  static final String TIMESTAMP = "google.protobuf.Timestamp";
  static final String VALUE = "google.protobuf.Value";
  static final String LIST = "google.protobuf.ListValue";
  static final Set<String> JSON = Set.of("google.protobuf.Struct", VALUE, LIST);
  static final Set<String> WRAPPERS =
      Stream.of("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")
          .map(type -> "google.protobuf." + type + "Value")
          .collect(Collectors.toUnmodifiableSet());

  /** No other definition replaces these, since the codecs rely on their fields. */
  static final String PROTOBUF =
      """
      syntax = "proto3";
      package google.protobuf;
      message Timestamp { int64 seconds = 1; int32 nanos = 2; }
      message Duration { int64 seconds = 1; int32 nanos = 2; }
      message Any { string type_url = 1; bytes value = 2; }
      message Empty {}
      message FieldMask { repeated string paths = 1; }
      message DoubleValue { double value = 1; }
      message FloatValue { float value = 1; }
      message Int64Value { int64 value = 1; }
      message UInt64Value { uint64 value = 1; }
      message Int32Value { int32 value = 1; }
      message UInt32Value { uint32 value = 1; }
      message BoolValue { bool value = 1; }
      message StringValue { string value = 1; }
      message BytesValue { bytes value = 1; }
      message Struct { map<string, Value> fields = 1; }
      message ListValue { repeated Value values = 1; }
      enum NullValue { NULL_VALUE = 0; }
      message Value {
        oneof kind {
          NullValue null_value = 1;
          double number_value = 2;
          string string_value = 3;
          bool bool_value = 4;
          Struct struct_value = 5;
          ListValue list_value = 6;
        }
      }
      """;

  /** Common types that registries know by themselves. They are ordinary messages here. */
  static final List<String> COMMON =
      List.of(
          """
          syntax = "proto3";
          package google.type;
          message Date { int32 year = 1; int32 month = 2; int32 day = 3; }
          message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }
          message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }
          message LatLng { double latitude = 1; double longitude = 2; }
          message Decimal { string value = 1; }
          message Fraction { int64 numerator = 1; int64 denominator = 2; }
          message Interval {
            google.protobuf.Timestamp start_time = 1;
            google.protobuf.Timestamp end_time = 2;
          }
          """,
          """
          syntax = "proto3";
          package confluent.type;
          message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
          """);

  private WellKnown() {}
}
