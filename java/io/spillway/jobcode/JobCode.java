package io.spillway.jobcode;

import io.spillway.bridge.NativeSettings;
import io.spillway.plan.JobPlan;

/** The job's comparator, keys and codec, made ready for the library to call. */
public final class JobCode {
  public final JobCodeLock lock = new JobCodeLock();

  /** Null if the order is not to be learned. */
  public final KeyTracer tracer;

  public JobCode(JobPlan<?, ?> plan, NativeSettings settings) {
    tracer = plan.learnsOrder ? new KeyTracer(plan, lock) : null;
    settings.tracer = tracer;
    settings.comparator = new ComparatorAdapter(plan, lock, false);
    if (plan.comparesObjects) {
      settings.deserializedComparator = new ComparatorAdapter(plan, lock, true);
    }
    if (plan.codec.javaCodec != null) {
      settings.javaCodec = new CodecAdapter(plan.codec.javaCodec);
    }
  }
}
