package io.spillway.task;

import io.spillway.bridge.Upcalls.Call;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.Writable;

/**
 * Notes the calls that the first keys make as they are serialized, which show their fields. It
 * passes every call on, so no key is written a second time for its sake.
 */
final class KeyTracer implements DataOutput {
  private static final int KEYS = 64;
  private static final int MOST_CALLS_PER_KEY = 128;

  private final int[] calls = new int[2 * KEYS * (MOST_CALLS_PER_KEY + 1)];
  private int length;
  private int keys;
  private int callsLeft;
  private DataOutput out;
  private volatile int[] published = new int[0];

  /** The key threw, perhaps because it wants a real stream. It deserves another try on one. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    Refused(Exception cause) {
      super(cause);
    }
  }

  void trace(Writable key, DataOutput stream) throws Refused {
    out = stream;
    callsLeft = hasEnough() ? 0 : MOST_CALLS_PER_KEY;
    try {
      key.write(this);
    } catch (IOException | RuntimeException failure) {
      throw new Refused(failure);
    }
    if (!hasEnough()) {
      callsLeft = 1;
      note(Call.END_OF_KEY, 0);
      if (++keys == KEYS) {
        published = Arrays.copyOf(calls, length);
      }
    }
  }

  boolean hasEnough() {
    return keys == KEYS;
  }

  /** Empty until there are enough. */
  int[] traces() {
    return published;
  }

  @SuppressWarnings("EnumOrdinal") // The ordinals are the protocol.
  private DataOutput note(Call call, int value) {
    if (callsLeft > 0) {
      callsLeft--;
      calls[length++] = call.ordinal();
      calls[length++] = value;
    }
    return out;
  }

  @Override
  public void write(int value) throws IOException {
    note(Call.BYTE, value).write(value);
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    note(Call.BYTES, bytes.length).write(bytes);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    note(Call.BYTES, count).write(bytes, offset, count);
  }

  @Override
  public void writeBoolean(boolean value) throws IOException {
    note(Call.BOOLEAN, 0).writeBoolean(value);
  }

  @Override
  public void writeByte(int value) throws IOException {
    note(Call.BYTE, value).writeByte(value);
  }

  @Override
  public void writeShort(int value) throws IOException {
    note(Call.SHORT, value).writeShort(value);
  }

  @Override
  public void writeChar(int value) throws IOException {
    note(Call.SHORT, value).writeChar(value);
  }

  @Override
  public void writeInt(int value) throws IOException {
    note(Call.INT, value).writeInt(value);
  }

  @Override
  public void writeLong(long value) throws IOException {
    note(Call.LONG, 0).writeLong(value);
  }

  @Override
  public void writeFloat(float value) throws IOException {
    note(Call.FLOAT, 0).writeFloat(value);
  }

  @Override
  public void writeDouble(double value) throws IOException {
    note(Call.DOUBLE, 0).writeDouble(value);
  }

  @Override
  public void writeBytes(String value) throws IOException {
    note(Call.BYTES, value.length()).writeBytes(value);
  }

  @Override
  public void writeChars(String value) throws IOException {
    note(Call.BYTES, 2 * value.length()).writeChars(value);
  }

  @Override
  public void writeUTF(String value) throws IOException {
    note(Call.UTF, 0).writeUTF(value);
  }
}
