package io.spillway.task;

import io.spillway.bridge.NativeSettings;
import io.spillway.plan.JobPlan;

/** The job's comparator, keys and codec, made ready for the library to call. */
final class JobCode {
  final JobCodeTurn turn = new JobCodeTurn();

  /** Null if the order is not to be learned. */
  final KeyTracer tracer;

  JobCode(JobPlan<?, ?> plan, NativeSettings settings) {
    tracer = plan.learnsOrder ? new KeyTracer(plan, turn) : null;
    settings.tracer = tracer;
    settings.comparator = new ComparatorAdapter(plan, turn, false);
    if (plan.comparesObjects) {
      settings.deserializedComparator = new ComparatorAdapter(plan, turn, true);
    }
    if (plan.codec.javaCodec != null) {
      settings.javaCodec = new CodecAdapter(plan.codec.javaCodec);
    }
  }
}
