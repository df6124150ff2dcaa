package dev.lakestream.testing.servers.oxia;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Comparator;

/** The ways in which Oxia's releases sort a hierarchical namespace. */
public enum KeyOrder implements Comparator<String> {
  /** The older: segment by segment, with a last segment before any that has children. */
  BY_SEGMENT {
    @Override
    public int compare(String left, String right) {
      String[] a = left.split("/", -1);
      String[] b = right.split("/", -1);
      for (int i = 0; ; i++) {
        boolean aGoesOn = i + 1 < a.length;
        int order = Boolean.compare(aGoesOn, i + 1 < b.length);
        if (order == 0) {
          order = Arrays.compareUnsigned(a[i].getBytes(UTF_8), b[i].getBytes(UTF_8));
        }
        if (order != 0 || !aGoesOn) {
          return order;
        }
      }
    }
  },

  /** The newer: by the number of slashes, then by bytes, with the slash as the greatest. */
  BY_DEPTH {
    @Override
    public int compare(String left, String right) {
      return Arrays.compareUnsigned(encode(left), encode(right));
    }

    private byte[] encode(String key) {
      byte[] bytes = ('\0' + key).getBytes(UTF_8);
      for (int i = 1; i < bytes.length; i++) {
        if (bytes[i] == '/') {
          bytes[i] = (byte) 0xff;
          bytes[0]++;
        }
      }
      // A closing double slash bounds a level and does not open another.
      bytes[0] -= (byte) (key.endsWith("//") ? 1 : 0);
      return bytes;
    }
  }
}
