//! Many short lists in one vector.

#[derive(Default)]
pub struct Lists<T> {
    ends: Vec<u32>,
    /// What is pushed here joins the list that [`Self::close`] ends next.
    pub items: Vec<T>,
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        Self { ends: Vec::with_capacity(lists), items: Vec::with_capacity(items) }
    }

    pub fn close(&mut self) {
        self.ends.push(self.items.len() as u32);
    }

    #[inline]
    pub fn get(&self, list: u32) -> &[T] {
        let start = list.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.items[start as usize..self.ends[list as usize] as usize]
    }
}

impl<T: Copy> Lists<T> {
    /// `count` lists, each with the items that `pairs` give for it, in their order.
    pub fn of(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut ends = vec![0; count];
        pairs.clone().for_each(|(list, _)| ends[list as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items =
            pairs.clone().next().map_or(Vec::new(), |(_, any)| vec![any; total as usize]);
        for (list, item) in pairs {
            items[ends[list as usize] as usize] = item;
            ends[list as usize] += 1;
        }
        Self { ends, items }
    }
}
