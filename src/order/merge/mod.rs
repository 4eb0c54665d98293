//! Merging runs into one. An input that is out of order, as a combiner's output may be, loses
//! nothing: a merge only ever takes the least of its inputs' next records. Of equal keys it
//! takes the lower input's, so the same inputs always give the same sequence.

mod by_comparator;
mod by_words;
mod loser_tree;
mod offered;
mod picker;

pub use by_comparator::ComparatorMerge;
pub use by_words::WordMerge;
pub use offered::Offered;
pub use picker::Picker;
