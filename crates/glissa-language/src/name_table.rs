//! Lists of names that hold no pointers, so that they cost nothing at start-up.

/// `N` names, stored as one string in which each ends with a space.
pub struct NameTable<const N: usize> {
    text: &'static str,
    ends: [u16; N],
}

impl<const N: usize> NameTable<N> {
    pub const fn new(text: &'static str) -> Self {
        let mut ends = [0; N];
        let mut at = 0;
        let mut count = 0;
        while at < text.len() {
            if text.as_bytes()[at] == b' ' {
                ends[count] = at as u16;
                count += 1;
            }
            at += 1;
        }
        assert!(count == N);
        NameTable { text, ends }
    }

    pub const fn get(&self, index: usize) -> &'static str {
        let start = if index == 0 { 0 } else { self.ends[index - 1] as usize + 1 };
        // A `const fn` cannot slice by a range.
        let (up_to_end, _) = self.text.split_at(self.ends[index] as usize);
        let (_, name) = up_to_end.split_at(start);
        name
    }

    /// Searches a table whose names are sorted.
    pub fn find(&self, name: &str) -> Option<usize> {
        let mut low = 0;
        let mut high = N;
        while low < high {
            let middle = (low + high) / 2;
            match self.get(middle).cmp(name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }
}
