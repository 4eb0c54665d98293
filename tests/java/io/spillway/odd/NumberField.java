package io.spillway.odd;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.hadoop.io.WritableUtils;

/** A Long of up to {@code bits} bits. Late ones have more, and either sign. */
record NumberField(Form form, int bits, boolean earlyNegatives, Rule rule) implements Field {
  enum Form {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    VLONG,
    FLOAT,
    DOUBLE
  }

  /** All three agree until there are negative numbers. */
  enum Rule {
    SIGNED,
    UNSIGNED,
    MAGNITUDE
  }

  static NumberField any(SplittableRandom random) {
    return new NumberField(
        OddJob.oneOf(random, Form.values()),
        OddJob.oneOf(random, 0, 2, 6, 6, 12, 20, 40),
        random.nextInt(3) == 0,
        OddJob.oneOf(random, Rule.SIGNED, Rule.SIGNED, Rule.SIGNED, Rule.UNSIGNED, Rule.MAGNITUDE));
  }

  @Override
  public Object draw(SplittableRandom random, boolean late) {
    long size = random.nextLong(1L << (late ? bits + 2 : bits));
    long number = (late || earlyNegatives) && random.nextBoolean() ? -size : size;
    return switch (form) {
      case BOOLEAN -> number & 1;
      case BYTE -> (long) (byte) number;
      case SHORT -> (long) (short) number;
      case INT -> (long) (int) number;
      case FLOAT -> (long) (float) number;
      case LONG, VLONG, DOUBLE -> number;
    };
  }

  @Override
  public void write(Object value, DataOutput out) throws IOException {
    long number = (Long) value;
    switch (form) {
      case BOOLEAN -> out.writeBoolean(number != 0);
      case BYTE -> out.writeByte((int) number);
      case SHORT -> out.writeShort((int) number);
      case INT -> out.writeInt((int) number);
      case LONG -> out.writeLong(number);
      case VLONG -> WritableUtils.writeVLong(out, number);
      case FLOAT -> out.writeFloat((float) number);
      case DOUBLE -> out.writeDouble((double) number);
    }
  }

  @Override
  public Object read(DataInput in) throws IOException {
    return switch (form) {
      case BOOLEAN, BYTE -> (long) in.readByte();
      case SHORT -> (long) in.readShort();
      case INT -> (long) in.readInt();
      case LONG -> in.readLong();
      case VLONG -> WritableUtils.readVLong(in);
      case FLOAT -> (long) in.readFloat();
      case DOUBLE -> (long) in.readDouble();
    };
  }

  @Override
  public int compare(Object left, Object right) {
    long one = (Long) left;
    long other = (Long) right;
    return switch (rule) {
      case SIGNED -> Long.compare(one, other);
      case UNSIGNED -> Long.compareUnsigned(one, other);
      case MAGNITUDE ->
          one == -other ? Long.compare(one, other) : Long.compare(Math.abs(one), Math.abs(other));
    };
  }
}
