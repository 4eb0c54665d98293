package io.spillway.support;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Random;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/** Keys that Spillway has no name for. */
public final class Keys {
  private Keys() {}

  /** Ordered by {@code compareTo} alone: the name, then the number. */
  public static class Named implements WritableComparable<Named> {
    public String name = "";
    public int number;

    public Named set(String newName, int newNumber) {
      name = newName;
      number = newNumber;
      return this;
    }

    public Named draw(Random random) {
      return set("name" + random.nextInt(300), random.nextInt(100) - 50);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(name);
      out.writeInt(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      name = in.readUTF();
      number = in.readInt();
    }

    @Override
    public int compareTo(Named other) {
      int order = name.compareTo(other.name);
      return order != 0 ? order : Integer.compare(number, other.number);
    }
  }

  /** Orders {@link Named} on its bytes: the number down, then the name. */
  public static final class ByNumberDown extends WritableComparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      int order =
          Integer.compare(
              readInt(right, rightAt + rightLength - 4), readInt(left, leftAt + leftLength - 4));
      return order != 0
          ? order
          : compareBytes(left, leftAt + 2, leftLength - 6, right, rightAt + 2, rightLength - 6);
    }
  }
}
