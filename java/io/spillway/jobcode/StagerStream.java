package io.spillway.jobcode;

import java.io.DataOutputStream;
import java.io.IOException;

/**
 * What serializers write to. Real Writables cast their output to {@link DataOutputStream}, so this
 * is one, but without its locks.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // The stager's owner holds a lock already.
final class StagerStream extends DataOutputStream {
  StagerStream(RecordStager<?, ?> stager) {
    super(stager);
  }

  @Override
  public void write(int oneByte) throws IOException {
    out.write(oneByte);
    count(1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
    count(length);
  }

  private void count(int length) {
    written = (int) Math.min(Integer.MAX_VALUE, (long) written + length);
  }
}
