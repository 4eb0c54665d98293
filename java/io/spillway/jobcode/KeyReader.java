package io.spillway.jobcode;

import io.spillway.plan.JobPlan;
import java.io.IOException;
import java.lang.reflect.Constructor;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.util.ReflectionUtils;

/** Reads real keys into new objects of our own, for a guess. Nothing that it gives becomes data. */
final class KeyReader {
  private final JobPlan<?, ?> plan;
  private final DataInputBuffer input;

  // Made at the first read, where a failure costs only the guess. One of them stays null.
  private Constructor<? extends Writable> constructor;
  private Deserializer<?> deserializer;

  private boolean isConfigurable;

  KeyReader(JobPlan<?, ?> plan, DataInputBuffer input) {
    this.plan = plan;
    this.input = input;
  }

  Object read(byte[] bytes, int start, int length) throws IOException {
    input.reset(bytes, start, length);
    try {
      if (constructor == null && deserializer == null) {
        prepare();
      }
      if (deserializer != null) {
        return deserializer.deserialize(null);
      }
      Writable key = constructor.newInstance();
      if (isConfigurable) {
        ReflectionUtils.setConf(key, plan.job);
      }
      key.readFields(input);
      return key;
    } catch (ReflectiveOperationException failure) {
      throw new IOException("cannot make a " + plan.key.type.getName(), failure);
    }
  }

  private void prepare() throws IOException, NoSuchMethodException {
    Class<?> type = plan.key.type;
    if (!plan.key.isPlainWritable()) {
      Deserializer<?> opened = plan.key.newDeserializer();
      opened.open(input);
      deserializer = opened;
      return;
    }
    isConfigurable = plan.key.isConfigurable();
    constructor = type.asSubclass(Writable.class).getDeclaredConstructor();
    constructor.setAccessible(true);
  }
}
