package io.spillway.jobcode;

import io.spillway.bridge.Upcalls;
import io.spillway.bridge.Upcalls.Call;
import io.spillway.plan.JobPlan;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.io.DataInputBuffer;
import org.slf4j.LoggerFactory;

/** Has a few real keys read, and notes the calls that their class makes, which show its fields. */
public final class KeyTracer implements Upcalls.Tracer {
  public static final int KEYS = 16;

  private static final int LONGEST_KEY = 1024;
  private static final int MOST_CALLS_PER_KEY = 64;

  private final JobCodeLock lock;
  private final Input input = new Input();
  private final KeyReader reader;
  private final int[] calls = new int[2 * KEYS * (MOST_CALLS_PER_KEY + 1)];
  private int length;
  private int keys;
  private int callsLeft;
  private volatile int[] published = new int[0];

  KeyTracer(JobPlan<?, ?> plan, JobCodeLock lock) {
    this.lock = lock;
    reader = new KeyReader(plan, input);
  }

  public boolean hasEnough() {
    return keys == KEYS;
  }

  /** No serializer may be running, since a key's two methods may share state. */
  public void trace(byte[] bytes, int start, int keyLength) {
    if (keyLength > LONGEST_KEY || !lock.tryLock()) {
      return;
    }
    try {
      callsLeft = MOST_CALLS_PER_KEY;
      reader.read(Arrays.copyOfRange(bytes, start, start + keyLength), 0, keyLength);
      callsLeft = 1;
      note(Call.END_OF_KEY, 0);
      published = Arrays.copyOf(calls, length);
      keys++;
    } catch (Throwable failure) {
      keys = KEYS;
      LoggerFactory.getLogger(KeyTracer.class).debug("Cannot trace a key", failure);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void show(ByteBuffer key) {
    byte[] bytes = new byte[key.remaining()];
    key.get(bytes);
    if (!hasEnough()) {
      trace(bytes, 0, bytes.length);
    }
  }

  @Override
  public int[] traces() {
    return published;
  }

  @SuppressWarnings("EnumOrdinal") // The ordinals are the protocol.
  private void note(Call call, int value) {
    if (callsLeft > 0) {
      callsLeft--;
      calls[length++] = call.ordinal();
      calls[length++] = value;
    }
  }

  /** Keys may cast their input to this class, so it cannot be a wrapper. */
  private final class Input extends DataInputBuffer {
    private Bytes bytes;

    @Override
    public void reset(byte[] key, int start, int keyLength) {
      in = bytes = new Bytes(key);
    }

    @Override
    public byte[] getData() {
      return bytes.key;
    }

    @Override
    public int getPosition() {
      return bytes.key.length - bytes.available();
    }

    @Override
    public int getLength() {
      return bytes.key.length;
    }
  }

  /** The methods of {@link DataInputStream} are final, so only the stack tells which one reads. */
  private final class Bytes extends ByteArrayInputStream {
    final byte[] key;

    /** Where the last call that was noted ends. */
    private int noted;

    Bytes(byte[] key) {
      super(key);
      this.key = key;
    }

    @Override
    public synchronized int read() {
      noteRead(Call.BYTE, 1);
      return super.read();
    }

    @Override
    public synchronized int read(byte[] into, int offset, int wanted) {
      noteRead(Call.BYTES, wanted);
      return super.read(into, offset, wanted);
    }

    @Override
    public synchronized long skip(long wanted) {
      noteRead(Call.BYTES, (int) Math.min(wanted, available()));
      return super.skip(wanted);
    }

    private void noteRead(Call plain, int wanted) {
      if (pos < noted || wanted <= 0 || callsLeft == 0) {
        return;
      }
      Call call = plain;
      StackTraceElement[] stack = new Throwable().getStackTrace();
      for (int i = 2; stack[i].getClassName().startsWith("java.io."); i++) {
        call = callOf(stack[i].getMethodName(), call);
      }
      noted = Math.min(count, pos + widthOf(call, wanted));
      int value = 0;
      for (int at = pos; at < noted; at++) {
        value = (value << 8) | (key[at] & 0xFF);
      }
      note(call, call == Call.BYTES ? noted - pos : value);
    }
  }

  private static Call callOf(String method, Call otherwise) {
    switch (method) {
      case "readBoolean":
        return Call.BOOLEAN;
      case "readShort":
      case "readUnsignedShort":
      case "readChar":
        return Call.SHORT;
      case "readInt":
        return Call.INT;
      case "readLong":
        return Call.LONG;
      case "readFloat":
        return Call.FLOAT;
      case "readDouble":
        return Call.DOUBLE;
      default:
        return otherwise;
    }
  }

  private static int widthOf(Call call, int wanted) {
    if (call == Call.SHORT) {
      return Short.BYTES;
    }
    return call == Call.INT || call == Call.FLOAT ? Integer.BYTES : wanted;
  }
}
