package dev.lakestream.internal.vector;

import java.util.Arrays;

/** Lists, whose elements lie back to back in one vector. */
public final class ListVector extends ValueVector {
  private final ValueVector elements;
  private int[] bounds;

  public ListVector(ValueVector elements, int capacity) {
    this.elements = elements;
    this.bounds = new int[capacity + 1];
  }

  /** A view of the same lists with as many other elements. Neither may change afterwards. */
  public ListVector withElements(ValueVector newElements) {
    ListVector view = new ListVector(newElements, 0);
    view.bounds = bounds;
    view.size = size;
    view.shareNullsOf(this);
    return view;
  }

  public ValueVector elements() {
    return elements;
  }

  /** Where the list starts in {@link #elements()}. */
  public int start(int row) {
    return bounds[row];
  }

  public int length(int row) {
    return bounds[row + 1] - bounds[row];
  }

  /** Makes a list of the elements that were appended since the last one. */
  public void finishList() {
    if (size + 1 == bounds.length) {
      bounds = Arrays.copyOf(bounds, grown(bounds.length));
    }
    bounds[++size] = elements.size();
  }

  @Override
  public long sizeInBytes() {
    return (long) Integer.BYTES * size + elements.sizeInBytes();
  }

  @Override
  void appendPlaceholder() {
    finishList();
  }

  @Override
  void appendValueFrom(ValueVector source, int row) {
    ListVector lists = (ListVector) source;
    for (int element = lists.bounds[row]; element < lists.bounds[row + 1]; element++) {
      elements.appendFrom(lists.elements, element);
    }
    finishList();
  }

  @Override
  void release(int newSize) {
    elements.truncate(bounds[newSize]);
  }

  @Override
  ValueVector newEmpty(int capacity) {
    return new ListVector(elements.newEmpty(0), capacity);
  }
}
