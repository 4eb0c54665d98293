package io.spillway.bridge;

import java.io.IOException;

/** The library's reduce side. What its methods throw is the task's own failure, and sticks. */
public final class NativeShuffle extends NativeHandle {
  /** The library must be loaded. */
  public NativeShuffle(NativeSettings settings) throws IOException {
    super(open(settings));
    expect(Natives.isHealthy(handle));
  }

  /**
   * Waits for room, and reads one segment. Returns its ticket, or -1 if it was rejected. With a
   * {@code storedLength} of -1, the wire gives the decoded bytes and checks the checksum itself.
   */
  public long fetch(Upcalls.Wire wire, long storedLength, long rawLength) throws IOException {
    long ticket = fetch(handle, wire, storedLength, rawLength);
    expect(ticket != 0);
    return ticket;
  }

  public void commit(long ticket) throws IOException {
    expect(settle(handle, ticket, true));
  }

  /** Does nothing if the ticket is settled already, or the task has ended. */
  public void abort(long ticket) {
    settle(handle, ticket, false);
  }

  /** Ends the fetching, and prepares the last merge. */
  public void finish() throws IOException {
    expect(finish(handle));
  }

  /** Reads the merged records, in IFile framing. Returns how many bytes, and 0 at the end. */
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = read(handle, bytes, offset, length);
    expect(count >= 0);
    return count;
  }

  public Summary summarize() throws IOException {
    long[] figures = new long[Summary.FIGURES];
    String order = summarize(handle, figures);
    expect(order != null);
    return new Summary(order, figures);
  }

  private static native long open(NativeSettings settings);

  private static native long fetch(
      long handle, Upcalls.Wire wire, long storedLength, long rawLength);

  private static native boolean settle(long handle, long ticket, boolean commits);

  private static native boolean finish(long handle);

  private static native int read(long handle, byte[] bytes, int offset, int length);

  private static native String summarize(long handle, long[] figures);
}
