//! Hadoop's formats, from a vint up to a compressed and encrypted IFile.

pub mod cipher;
pub mod codec;
pub mod ifile;
pub mod record;
pub mod vint;
