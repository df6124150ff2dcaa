package dev.lakestream.internal.codec.protobuf;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A message type. It is given its fields after it is made, since they may refer to it. */
final class ProtoMessage implements ProtoType {
  /** How its values lie in their parent. */
  enum Role {
    MESSAGE,
    GROUP,
    MAP_ENTRY
  }

  private final String fullName;
  private final Role role;
  private List<ProtoField> fields = List.of();
  private int[] byNumber = {};
  private int[] numbers = {};
  private int oneofCount;

  ProtoMessage(String fullName, Role role) {
    this.fullName = fullName;
    this.role = role;
  }

  void define(List<ProtoField> declared) {
    fields = List.copyOf(declared);
    byNumber =
        IntStream.range(0, fields.size())
            .boxed()
            .sorted(Comparator.comparingInt(index -> fields.get(index).number()))
            .mapToInt(Integer::intValue)
            .toArray();
    numbers = Arrays.stream(byNumber).map(index -> fields.get(index).number()).toArray();
    oneofCount = fields.stream().mapToInt(field -> field.oneof() + 1).max().orElse(0);
    for (int rank = 0; rank < numbers.length; rank++) {
      if (numbers[rank] <= (rank == 0 ? 0 : numbers[rank - 1]) || numbers[rank] > Tags.MAX_NUMBER) {
        throw new IllegalArgumentException(
            "field number " + numbers[rank] + " of " + fullName + " is repeated or out of range");
      }
    }
  }

  String fullName() {
    return fullName;
  }

  boolean isMapEntry() {
    return role == Role.MAP_ENTRY;
  }

  /** In declared order. */
  List<ProtoField> fields() {
    return fields;
  }

  int oneofCount() {
    return oneofCount;
  }

  /** The index of the field that has the {@code rank}th lowest number. */
  int indexByRank(int rank) {
    return byNumber[rank];
  }

  /** The index of the field with that number, or -1. */
  int indexOf(int number) {
    boolean dense = number <= numbers.length && numbers[number - 1] == number;
    int rank = dense ? number - 1 : Arrays.binarySearch(numbers, number);
    return rank < 0 ? -1 : byNumber[rank];
  }

  @Override
  public int wireType() {
    return role == Role.GROUP ? Tags.START_GROUP : Tags.DELIMITED;
  }
}
