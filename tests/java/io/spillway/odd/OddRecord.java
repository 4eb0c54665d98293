package io.spillway.odd;

import java.util.List;

/** One record of the mapper's. {@code padding} is the number of bytes that fill out its value. */
record OddRecord(List<?> key, long count, int padding, int partition) {}
