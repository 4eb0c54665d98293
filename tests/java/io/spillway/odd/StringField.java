package io.spillway.odd;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.hadoop.io.WritableUtils;

/** A prefix and up to {@code letters} more. Only late ones go beyond lower-case ASCII. */
record StringField(Form form, String prefix, int letters, Rule rule) implements Field {
  private static final int LONG_TAIL = 20_000;
  private static final int MOST_BYTES = 2 * LONG_TAIL;

  /** The last two are in one order in UTF-8, and in the other in Java's strings. */
  private static final String[] LATE_LETTERS = {"a", "b", "A", "B", "\0", "\uFF5E", "\uD83D\uDE00"};

  enum Form {
    UTF,
    VINT_LENGTH,
    INT_LENGTH,
    /** No length, but a byte after it that UTF-8 never has. */
    TERMINATED
  }

  enum Rule {
    NATURAL,
    CASELESS,
    SHORTEST_FIRST
  }

  static StringField any(SplittableRandom random) {
    return new StringField(
        OddJob.oneOf(
            random, Form.UTF, Form.VINT_LENGTH, Form.VINT_LENGTH, Form.INT_LENGTH, Form.TERMINATED),
        OddJob.oneOf(random, "", "", "k", "http://example.org/"),
        OddJob.oneOf(random, 1, 3, 6, 12),
        OddJob.oneOf(
            random, Rule.NATURAL, Rule.NATURAL, Rule.NATURAL, Rule.CASELESS, Rule.SHORTEST_FIRST));
  }

  @Override
  public String draw(SplittableRandom random, boolean late) {
    StringBuilder text = new StringBuilder(late && random.nextInt(4) == 0 ? "" : prefix);
    for (int left = random.nextInt(letters + 1); left > 0; left--) {
      text.append(late ? OddJob.oneOf(random, LATE_LETTERS) : (char) ('a' + random.nextInt(4)));
    }
    if (late && random.nextInt(40) == 0) {
      text.append("z".repeat(random.nextInt(LONG_TAIL)));
    }
    return text.toString();
  }

  @Override
  public void write(Object value, DataOutput out) throws IOException {
    byte[] bytes = ((String) value).getBytes(UTF_8);
    switch (form) {
      case UTF -> out.writeUTF((String) value);
      case VINT_LENGTH -> {
        WritableUtils.writeVInt(out, bytes.length);
        out.write(bytes);
      }
      case INT_LENGTH -> {
        out.writeInt(bytes.length);
        out.write(bytes);
      }
      case TERMINATED -> {
        out.write(bytes);
        out.writeByte(-1);
      }
    }
  }

  @Override
  public Object read(DataInput in) throws IOException {
    return switch (form) {
      case UTF -> in.readUTF();
      case VINT_LENGTH -> read(in, WritableUtils.readVInt(in));
      case INT_LENGTH -> read(in, in.readInt());
      case TERMINATED -> readToTerminator(in);
    };
  }

  /** An invented length is to be reported, and must not exhaust the heap of all the tests. */
  static String read(DataInput in, int length) throws IOException {
    if (length < 0 || length > MOST_BYTES) {
      throw new IOException("a string of " + length + " bytes");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }

  private static String readToTerminator(DataInput in) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (byte next = in.readByte(); next != -1; next = in.readByte()) {
      bytes.write(next);
    }
    return bytes.toString(UTF_8);
  }

  @Override
  public int compare(Object left, Object right) {
    String one = (String) left;
    String other = (String) right;
    int order =
        switch (rule) {
          case NATURAL -> 0;
          case CASELESS -> one.compareToIgnoreCase(other);
          case SHORTEST_FIRST -> Integer.compare(one.length(), other.length());
        };
    return order != 0 ? order : one.compareTo(other);
  }
}
