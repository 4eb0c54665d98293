//! How a run's bytes spread over its partitions, in a fixed number of groups. That is enough to
//! halve the work of a merge and to know where its second half starts in the file.

const GROUPS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Profile([u64; GROUPS]);

/// A cut between two partitions.
pub struct Cut {
    /// The first partition after the cut.
    pub partition: usize,
    pub bytes_before: u64,
}

impl Profile {
    pub fn add(&mut self, partition: usize, partitions: usize, bytes: u64) {
        self.0[partition * GROUPS / partitions] += bytes;
    }

    pub fn include(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, bytes)| *sum += bytes);
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// The cut nearest the middle, unless it leaves one side with next to nothing.
    pub fn halve(&self, partitions: usize) -> Option<Cut> {
        let total = self.total();
        let cuts = (1..GROUPS).map(|group| Cut {
            partition: (group * partitions).div_ceil(GROUPS),
            bytes_before: self.0[..group].iter().sum(),
        });
        let smaller_side = |cut: &Cut| cut.bytes_before.min(total - cut.bytes_before);
        cuts.max_by_key(smaller_side).filter(|cut| smaller_side(cut) > total / 16)
    }
}
