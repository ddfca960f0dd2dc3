//! Putting indices in order without sorting them.

/// A bit for each index below some length.
pub(super) struct IndexSet(Vec<u64>);

impl IndexSet {
    pub fn below(length: usize) -> Self {
        Self(vec![0; length.div_ceil(64)])
    }

    pub fn insert(&mut self, index: u32) {
        self.0[index as usize / 64] |= 1 << (index % 64);
    }

    /// Visits the lowest first.
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (word, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit(word * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_index_comes_out_once_and_in_order() {
        let (mut set, mut found) = (IndexSet::below(129), Vec::new());
        for index in [128, 63, 0, 64, 63] {
            set.insert(index);
        }
        set.for_each(|index| found.push(index));
        assert_eq!(found, [0, 63, 64, 128]);
    }
}
