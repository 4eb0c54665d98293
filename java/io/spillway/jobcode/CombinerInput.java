package io.spillway.jobcode;

import io.spillway.bridge.Channel;
import io.spillway.plan.JobPlan;
import java.io.IOException;

/** A partition's records for the combiner. */
final class CombinerInput extends RecordInput {
  private final JobCodeLock lock;
  private Channel channel;

  CombinerInput(JobPlan<?, ?> plan, JobCodeLock lock) {
    super(plan);
    this.lock = lock;
  }

  void begin(Channel from) {
    channel = from;
    restart();
  }

  @Override
  protected int pull(byte[] into, int offset, int length) throws IOException {
    lock.borrow();
    try {
      return channel.pull(into, offset, length);
    } finally {
      lock.giveBack();
    }
  }
}
