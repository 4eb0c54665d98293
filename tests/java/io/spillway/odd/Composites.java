package io.spillway.odd;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.hadoop.io.WritableUtils;

/** Fields that are made of fields. The value of each is a list. */
final class Composites {
  private Composites() {}

  /** A flag, and perhaps a value. So many percent of the early keys have it. */
  record Maybe(Field inner, int earlyPercent) implements Field {
    @Override
    public Object draw(SplittableRandom random, boolean late) {
      boolean isPresent = random.nextInt(100) < (late ? 50 : earlyPercent);
      return isPresent ? List.of(inner.draw(random, late)) : List.of();
    }

    @Override
    public void write(Object value, DataOutput out) throws IOException {
      out.writeBoolean(!((List<?>) value).isEmpty());
      writeAll(place -> inner, value, out);
    }

    @Override
    public Object read(DataInput in) throws IOException {
      return readAll(place -> inner, in.readUnsignedByte(), in);
    }

    @Override
    public int compare(Object left, Object right) {
      return compareAll(place -> inner, left, right);
    }
  }

  /** A count, and that many values. */
  record Repeated(Field inner, boolean earlyOnesArePairs) implements Field {
    @Override
    public Object draw(SplittableRandom random, boolean late) {
      int count = earlyOnesArePairs && !late ? 2 : random.nextInt(4);
      return Stream.generate(() -> inner.draw(random, late)).limit(count).toList();
    }

    @Override
    public void write(Object value, DataOutput out) throws IOException {
      WritableUtils.writeVInt(out, ((List<?>) value).size());
      writeAll(place -> inner, value, out);
    }

    @Override
    public Object read(DataInput in) throws IOException {
      return readAll(place -> inner, WritableUtils.readVInt(in), in);
    }

    @Override
    public int compare(Object left, Object right) {
      return compareAll(place -> inner, left, right);
    }
  }

  /** One field after another, as a whole key is. */
  record Nested(List<Field> fields) implements Field {
    static Nested any(SplittableRandom random, int depth) {
      int count = random.nextInt(1, 4);
      return new Nested(Stream.generate(() -> Field.any(random, depth)).limit(count).toList());
    }

    @Override
    public List<?> draw(SplittableRandom random, boolean late) {
      // A late key is often odd in one field only, so that it ties with early keys on the others.
      return fields.stream()
          .map(field -> field.draw(random, late && random.nextBoolean()))
          .toList();
    }

    @Override
    public void write(Object value, DataOutput out) throws IOException {
      writeAll(fields::get, value, out);
    }

    @Override
    public List<?> read(DataInput in) throws IOException {
      return readAll(fields::get, fields.size(), in);
    }

    @Override
    public int compare(Object left, Object right) {
      return compareAll(fields::get, left, right);
    }
  }

  /** Both lengths, then both strings. */
  record LengthsFirst(StringField first, StringField second) implements Field {
    @Override
    public Object draw(SplittableRandom random, boolean late) {
      return List.of(first.draw(random, late), second.draw(random, late));
    }

    @Override
    public void write(Object value, DataOutput out) throws IOException {
      byte[] one = ((String) ((List<?>) value).get(0)).getBytes(UTF_8);
      byte[] other = ((String) ((List<?>) value).get(1)).getBytes(UTF_8);
      out.writeInt(one.length);
      out.writeInt(other.length);
      out.write(one);
      out.write(other);
    }

    @Override
    public Object read(DataInput in) throws IOException {
      int firstLength = in.readInt();
      int secondLength = in.readInt();
      return List.of(StringField.read(in, firstLength), StringField.read(in, secondLength));
    }

    @Override
    public int compare(Object left, Object right) {
      return compareAll(place -> place == 0 ? first : second, left, right);
    }
  }

  private static void writeAll(IntFunction<Field> fields, Object value, DataOutput out)
      throws IOException {
    List<?> parts = (List<?>) value;
    for (int place = 0; place < parts.size(); place++) {
      fields.apply(place).write(parts.get(place), out);
    }
  }

  private static List<?> readAll(IntFunction<Field> fields, int count, DataInput in)
      throws IOException {
    List<Object> parts = new ArrayList<>();
    for (int place = 0; place < count; place++) {
      parts.add(fields.apply(place).read(in));
    }
    return parts;
  }

  private static int compareAll(IntFunction<Field> fields, Object left, Object right) {
    List<?> one = (List<?>) left;
    List<?> other = (List<?>) right;
    for (int place = 0; place < Math.min(one.size(), other.size()); place++) {
      int order = fields.apply(place).compare(one.get(place), other.get(place));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(one.size(), other.size());
  }
}
