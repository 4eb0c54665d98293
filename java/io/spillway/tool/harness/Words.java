package io.spillway.tool.harness;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.apache.hadoop.io.Text;

/** A made-up vocabulary whose words are used by Zipf's law, and the commoner the shorter. */
public final class Words {
  private static final int COUNT = 300_000;
  private static final int QUANTILES = 4096;
  private static final int WORDS_PER_LINE = 12;

  /** Roughly as often as in English. */
  private static final String LETTERS =
      "eeeeeeeetttttaaaaaooooiiiinnnnsssshhhrrrddllccuumwfgypbvkjxqz";

  private final byte[] letters;
  private final int[] starts = new int[COUNT + 1];
  private final int[] quantileRanks = new int[QUANTILES + 1];

  public Words() {
    Dice dice = new Dice(1);
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (int rank = 0; rank < COUNT; rank++) {
      int length = 2 + (32 - Integer.numberOfLeadingZeros(rank)) / 4 + dice.below(5);
      for (int i = 0; i < length; i++) {
        all.write(LETTERS.charAt(dice.below(LETTERS.length())));
      }
      starts[rank + 1] = all.size();
    }
    letters = all.toByteArray();
    for (int quantile = 0; quantile <= QUANTILES; quantile++) {
      quantileRanks[quantile] = (int) Math.pow(COUNT, (double) quantile / QUANTILES) - 1;
    }
  }

  public int drawRank(Dice dice) {
    long random = dice.nextLong();
    int quantile = (int) random & (QUANTILES - 1);
    int least = quantileRanks[quantile];
    return least + (int) (((random >>> 32) * (quantileRanks[quantile + 1] - least)) >>> 32);
  }

  public void set(Text text, int rank) {
    text.set(letters, starts[rank], starts[rank + 1] - starts[rank]);
  }

  public String get(int rank) {
    return new String(
        letters, starts[rank], starts[rank + 1] - starts[rank], StandardCharsets.US_ASCII);
  }

  /** Writes lines of words, at least {@code bytes} of them. */
  public void writeProse(OutputStream out, long bytes) throws IOException {
    Dice dice = new Dice(2);
    for (long written = 0, words = 1; written < bytes; words++) {
      int rank = drawRank(dice);
      out.write(letters, starts[rank], starts[rank + 1] - starts[rank]);
      out.write(words % WORDS_PER_LINE == 0 ? '\n' : ' ');
      written += starts[rank + 1] - starts[rank] + 1;
    }
  }

  public void writeProse(File file, long bytes) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file.toPath()))) {
      writeProse(out, bytes);
    }
  }
}
