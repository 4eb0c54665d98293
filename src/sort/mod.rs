//! Sorting the entries of one partition. `beat` is called now and then, and ends a sort by failing.

mod by_comparator;
mod by_layout;
mod radix;

pub use by_comparator::sort_by_comparator;
pub use by_layout::LayoutSorter;

pub type Beat<'a> = &'a dyn Fn() -> crate::error::Result<()>;
