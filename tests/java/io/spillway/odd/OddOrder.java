package io.spillway.odd;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Some of a key's fields, each with a direction, and perhaps a twist that no layout has. */
record OddOrder(Composites.Nested shape, List<Term> terms, Twist twist, Object rareValue) {
  record Term(int field, boolean descending) {}

  enum Twist {
    NONE,
    /** In the leading field, {@code rareValue} comes before all others. */
    RARE_VALUE_FIRST,
    /** Among keys that lead with {@code rareValue}, the other fields are reversed. */
    RARE_VALUE_REVERSES,
    /** The leading field goes by its hash. */
    HASHED
  }

  /** In a total order, only keys with the same bytes are equal. */
  static OddOrder any(SplittableRandom random, Composites.Nested shape, boolean isTotal) {
    boolean isShuffled = random.nextBoolean();
    List<Term> terms = new ArrayList<>();
    for (int field = 0; field < shape.fields().size(); field++) {
      int rank = isShuffled ? random.nextInt(field + 1) : field;
      terms.add(rank, new Term(field, random.nextInt(4) == 0));
    }
    int used = isTotal ? terms.size() : random.nextInt(1, terms.size() + 1);
    return new OddOrder(
        shape,
        terms.subList(0, used),
        random.nextInt(3) == 0 ? OddJob.oneOf(random, Twist.values()) : Twist.NONE,
        shape.fields().get(terms.get(0).field).draw(random, true));
  }

  /** The same key, but for {@code rareValue} in its leading field. */
  List<?> withRareValue(List<?> key) {
    List<Object> fields = new ArrayList<>(key);
    fields.set(terms.get(0).field, rareValue);
    return fields;
  }

  /** By the leading field alone, which makes groups of neighbours. */
  int compareGroups(List<?> left, List<?> right) {
    Object one = left.get(terms.get(0).field);
    Object other = right.get(terms.get(0).field);
    int order =
        switch (twist) {
          case NONE, RARE_VALUE_REVERSES -> 0;
          case RARE_VALUE_FIRST -> Boolean.compare(other.equals(rareValue), one.equals(rareValue));
          case HASHED -> Integer.compare(scramble(one), scramble(other));
        };
    return order != 0 ? order : compare(terms.get(0), left, right);
  }

  int compare(List<?> left, List<?> right) {
    int order = compareGroups(left, right);
    if (order != 0) {
      return order;
    }
    for (int rank = 1; order == 0 && rank < terms.size(); rank++) {
      order = compare(terms.get(rank), left, right);
    }
    boolean isReversed =
        twist == Twist.RARE_VALUE_REVERSES && left.get(terms.get(0).field).equals(rareValue);
    return isReversed ? -order : order;
  }

  private int compare(Term term, List<?> left, List<?> right) {
    int order = shape.fields().get(term.field).compare(left.get(term.field), right.get(term.field));
    return term.descending ? -order : order;
  }

  private static int scramble(Object value) {
    return Integer.reverse(value.hashCode());
  }

  @Override
  public String toString() {
    return shape + " by " + terms + ", twist " + twist;
  }
}
