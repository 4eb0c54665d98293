package io.spillway.tool.harness;

import java.io.BufferedOutputStream;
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

  private static final int LETTER_COUNT = 1 << 19;
  private static final int LONGEST_WORD = 10;

  /** Words are overlapping slices of this, so that drawing one seldom misses the cache. */
  private final byte[] letters = new byte[LETTER_COUNT + LONGEST_WORD];

  private final int[] quantileRanks = new int[QUANTILES + 1];

  public Words() {
    Dice dice = new Dice(1);
    for (int i = 0; i < letters.length; i++) {
      letters[i] = (byte) LETTERS.charAt(dice.below(LETTERS.length()));
    }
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
    text.set(letters, start(rank), length(rank));
  }

  public String get(int rank) {
    return new String(letters, start(rank), length(rank), StandardCharsets.US_ASCII);
  }

  /** Writes lines of words, at least {@code bytes} of them. */
  public void writeProse(OutputStream out, long bytes) throws IOException {
    Dice dice = new Dice(2);
    for (long written = 0, words = 1; written < bytes; words++) {
      int rank = drawRank(dice);
      out.write(letters, start(rank), length(rank));
      out.write(words % WORDS_PER_LINE == 0 ? '\n' : ' ');
      written += length(rank) + 1;
    }
  }

  public void writeProse(File file, long bytes) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file.toPath()))) {
      writeProse(out, bytes);
    }
  }

  /** An odd multiplier gives each rank a start of its own. */
  private static int start(int rank) {
    return (rank * 0x9E3779B1) & (LETTER_COUNT - 1);
  }

  private static int length(int rank) {
    return 2 + (32 - Integer.numberOfLeadingZeros(rank)) / 4 + start(rank) * 5 / LETTER_COUNT;
  }
}
