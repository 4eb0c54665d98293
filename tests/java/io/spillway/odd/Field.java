package io.spillway.odd;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.SplittableRandom;

/** A part of a key's shape. Its values are immutable, and equal only if their bytes are. */
interface Field {
  /** A {@code late} value may be of a kind that the early ones never are. */
  Object draw(SplittableRandom random, boolean late);

  void write(Object value, DataOutput out) throws IOException;

  Object read(DataInput in) throws IOException;

  /** A total order. */
  int compare(Object left, Object right);

  static Field any(SplittableRandom random, int depth) {
    return switch (random.nextInt(depth < 2 ? 14 : 10)) {
      case 0, 1, 2, 3, 4, 5 -> NumberField.any(random);
      case 6, 7, 8, 9 -> StringField.any(random);
      case 10 -> new Composites.Maybe(any(random, depth + 1), random.nextInt(3) * 50);
      case 11 -> new Composites.Repeated(any(random, depth + 1), random.nextBoolean());
      case 12 -> Composites.Nested.any(random, depth + 1);
      default -> new Composites.LengthsFirst(StringField.any(random), StringField.any(random));
    };
  }
}
