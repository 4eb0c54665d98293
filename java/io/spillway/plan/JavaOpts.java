package io.spillway.plan;

/** Reads and changes the heap size in a line of JVM options, and leaves the rest as typed. */
final class JavaOpts {
  private static final String MAX_HEAP = "-Xmx";
  private static final String INITIAL_HEAP = "-Xms";

  private JavaOpts() {}

  /** In megabytes, or -1 if the line does not say. */
  static long maxHeapMb(String options) {
    return sizeMb(options, MAX_HEAP);
  }

  static String withMaxHeap(String options, long heapMb) {
    // The JVM does not start with an initial heap above the maximum.
    boolean lowerInitial = sizeMb(options, INITIAL_HEAP) > heapMb;
    return with(lowerInitial ? with(options, INITIAL_HEAP, heapMb) : options, MAX_HEAP, heapMb);
  }

  private static String with(String options, String flag, long megabytes) {
    int start = lastStart(options, flag);
    String setting = flag + megabytes + "m";
    return start < 0
        ? (options + " " + setting).trim()
        : options.substring(0, start) + setting + options.substring(end(options, start));
  }

  private static long sizeMb(String options, String flag) {
    int start = lastStart(options, flag);
    if (start < 0) {
      return -1;
    }
    String size = options.substring(start + flag.length(), end(options, start));
    int unit =
        size.isEmpty() ? -1 : "kmgt".indexOf(Character.toLowerCase(size.charAt(size.length() - 1)));
    try {
      long number = Long.parseLong(unit < 0 ? size : size.substring(0, size.length() - 1));
      return (number << (10 * (unit + 1))) >> 20;
    } catch (NumberFormatException notASize) {
      return -1;
    }
  }

  /** The last one is the one that the JVM obeys. */
  private static int lastStart(String options, String flag) {
    int start = options.lastIndexOf(flag);
    while (start > 0 && !Character.isWhitespace(options.charAt(start - 1))) {
      start = options.lastIndexOf(flag, start - 1);
    }
    return start;
  }

  private static int end(String options, int start) {
    int end = start;
    while (end < options.length() && !Character.isWhitespace(options.charAt(end))) {
      end++;
    }
    return end;
  }
}
