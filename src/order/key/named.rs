//! The one-field layouts that the host may ask for by name.

use super::{Encoding, Layout, Shape, Term};

impl Layout {
    /// A leading minus sign reverses the order.
    pub fn named(name: &str) -> Option<Self> {
        let (shape, encoding) = match name.trim_start_matches('-') {
            "text" => (Shape::VCounted, Encoding::Payload),
            "counted-bytes" => (Shape::Counted(4), Encoding::Payload),
            "bytes" => (Shape::Rest, Encoding::Serialized),
            "int8" => (Shape::Fixed(1), Encoding::Signed),
            "int16" => (Shape::Fixed(2), Encoding::Signed),
            "int32" => (Shape::Fixed(4), Encoding::Signed),
            "int64" => (Shape::Fixed(8), Encoding::Signed),
            "float32" => (Shape::Fixed(4), Encoding::Float),
            "float64" => (Shape::Fixed(8), Encoding::Float),
            "vint" => (Shape::VInt, Encoding::VInt),
            _ => return None,
        };
        Some(Self::new(
            vec![shape],
            &[Term { field: 0, encoding, descending: name.starts_with('-') }],
        ))
    }
}
