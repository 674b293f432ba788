/// The few items of highest rank among many, highest first.
#[derive(Clone, Debug)]
pub(super) struct Top<R, T>(Vec<(R, T)>);

impl<R: Ord, T> Top<R, T> {
    const LENGTH: usize = 20;

    /// Makes the item only if its rank earns it a place.
    #[inline]
    pub(super) fn offer(&mut self, rank: R, item: impl FnOnce() -> T) {
        if self.0.get(Self::LENGTH - 1).is_none_or(|(lowest, _)| rank > *lowest) {
            self.0.truncate(Self::LENGTH - 1);
            let place = self.0.partition_point(|(other, _)| *other >= rank);
            self.0.insert(place, (rank, item()));
        }
    }

    pub(super) fn into_items(self) -> impl Iterator<Item = T> {
        self.0.into_iter().map(|(_, item)| item)
    }
}

impl<R, T> Default for Top<R, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
