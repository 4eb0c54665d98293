package io.spillway.jobcode;

import io.spillway.plan.JobPlan;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Serializes records into a reused array, in IFile framing: two vints for the lengths, the key and
 * the value. Subclasses take the records away. Not thread-safe.
 */
public abstract class RecordStager<K, V> extends OutputStream {
  private static final int MOST_HEADER_BYTES = 10;

  /** Hadoop's reader doubles a key's length in an {@code int}. */
  protected static final int MOST_KEY_BYTES = (1 << 30) - 1;

  protected static final int MOST_VALUE_BYTES = Integer.MAX_VALUE - 8;

  private final JobPlan<K, V> plan;
  private PartWriter<K> keyWriter;
  private PartWriter<V> valueWriter;

  protected byte[] bytes;
  private ByteBuffer numbers;

  /** Writes stop here, so that a header can always grow. */
  private int limit;

  /** Where the finished records end, and the current one's header starts. */
  protected int recordStart;

  /** Where the current record's key starts, or what is left of it in the array. */
  protected int bodyStart;

  protected int position;

  /** The bytes of the current record that have left the array. */
  protected long sentBytes;

  /** The lengths of the record that was staged last. */
  protected int keyLength;

  protected int valueLength;

  /**
   * What was thrown while records were leaving. They may or may not have arrived, so nothing may
   * succeed after it. It is set without a call, which an exhausted stack could prevent.
   */
  protected Throwable brokenBy;

  /** Lengths are known last, so room is kept for a header like the one before. */
  private int headerLength = 2;

  protected RecordStager(JobPlan<K, V> plan, int capacity) {
    this.plan = plan;
    use(new byte[capacity + MOST_HEADER_BYTES]);
  }

  /** Comes before the first record. */
  protected final void openSerializers() throws IOException {
    StagerStream stream = new StagerStream(this);
    keyWriter = new PartWriter<>(plan.key, this, stream);
    valueWriter = new PartWriter<>(plan.value, this, stream);
    // As under Hadoop, what a serializer writes on opening belongs to no record.
    position = recordStart = 0;
  }

  final void closeSerializers() throws IOException {
    keyWriter.close();
    valueWriter.close();
  }

  /** Takes the finished records, which are the first {@link #recordStart} bytes. */
  protected abstract void ship() throws IOException;

  /**
   * The current record alone leaves no room for {@code length} more bytes. Makes room, or takes
   * them from {@code source}, if that is not null, and returns true.
   */
  protected abstract boolean outgrow(byte[] source, int offset, int length) throws IOException;

  /** Afterwards the record is finished, unless some of it was sent. If this throws, it is gone. */
  protected final void stage(K key, V value) throws IOException {
    position = recordStart;
    if (limit - position < MOST_HEADER_BYTES || brokenBy != null) {
      shipFinished();
    }
    position = bodyStart = recordStart + headerLength;
    keyWriter.write(key);
    long keyEnd = sentBytes + position - bodyStart;
    valueWriter.write(value);
    long valueEnd = sentBytes + position - bodyStart;
    if (keyEnd > MOST_KEY_BYTES || valueEnd - keyEnd > MOST_VALUE_BYTES) {
      throw tooLarge("a key of " + keyEnd + " bytes and a value of " + (valueEnd - keyEnd));
    }
    keyLength = (int) keyEnd;
    valueLength = (int) (valueEnd - keyEnd);
    if (sentBytes == 0) {
      writeHeader();
      recordStart = position;
    }
  }

  protected static IOException tooLarge(String size) {
    return new IOException(
        "A record has " + size + ", but no reducer reads keys of 1 GiB or values of 2 GiB");
  }

  private void writeHeader() {
    if ((keyLength | valueLength) < 128 && headerLength == 2) {
      bytes[recordStart] = (byte) keyLength;
      bytes[recordStart + 1] = (byte) valueLength;
      return;
    }
    int needed = vintSize(keyLength) + vintSize(valueLength);
    if (needed != headerLength) {
      System.arraycopy(bytes, bodyStart, bytes, recordStart + needed, position - bodyStart);
      position += needed - headerLength;
      headerLength = needed;
    }
    putVint(putVint(recordStart, keyLength), valueLength);
  }

  private static int vintSize(int length) {
    return length < 128 ? 1 : 5 - Integer.numberOfLeadingZeros(length) / 8;
  }

  /** Returns where the vint ends. */
  private int putVint(int at, int length) {
    int more = vintSize(length) - 1;
    bytes[at] = (byte) (more == 0 ? length : -112 - more);
    for (int i = 1; i <= more; i++) {
      bytes[at + i] = (byte) (length >>> (8 * (more - i)));
    }
    return at + 1 + more;
  }

  /** Ships the finished records, and moves what there is of the current one to the front. */
  protected final void shipFinished() throws IOException {
    if (brokenBy != null) {
      throw new IOException("Spillway: records were lost to " + brokenBy, brokenBy);
    }
    if (recordStart > 0) {
      try {
        ship();
        System.arraycopy(bytes, recordStart, bytes, 0, position - recordStart);
      } catch (Throwable failure) {
        brokenBy = failure;
        throw failure;
      }
      position -= recordStart;
      bodyStart -= recordStart;
      recordStart = 0;
    }
  }

  final void use(byte[] array) {
    bytes = array;
    numbers = ByteBuffer.wrap(array);
    limit = array.length - MOST_HEADER_BYTES;
  }

  /** Says whether the bytes were taken instead. */
  private boolean makeRoom(byte[] source, int offset, int length) throws IOException {
    shipFinished();
    return length > limit - position && outgrow(source, offset, length);
  }

  /** Returns where to put a few bytes. */
  private int reserve(int length) throws IOException {
    if (length > limit - position) {
      makeRoom(null, 0, length);
    }
    int at = position;
    position = at + length;
    return at;
  }

  @Override
  public final void write(int oneByte) throws IOException {
    int at = reserve(1);
    bytes[at] = (byte) oneByte;
  }

  @Override
  public final void write(byte[] source, int offset, int length) throws IOException {
    if (length > limit - position) {
      if (offset < 0 || length < 0 || length > source.length - offset) {
        throw new IndexOutOfBoundsException();
      }
      if (makeRoom(source, offset, length)) {
        return;
      }
    }
    System.arraycopy(source, offset, bytes, position, length);
    position += length;
  }

  final void writeInt(int number) throws IOException {
    int at = reserve(Integer.BYTES);
    numbers.putInt(at, number);
  }

  final void writeLong(long number) throws IOException {
    int at = reserve(Long.BYTES);
    numbers.putLong(at, number);
  }

  final void writeLength(int length) throws IOException {
    if (length < 128) {
      write(length);
    } else {
      putVint(reserve(vintSize(length)), length);
    }
  }
}
