use alloc::vec::Vec;

use crate::space::Point;

/// How many of the nearest agents each one reckons with.
pub(super) const MOST_NEIGHBORS: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
struct Binned {
    center: Point,
    floor: i32,
    index: u32,
}

/// The nearest agents of each, found through square bins that wrap round a table of fixed size.
#[derive(Clone, Debug, Default)]
pub(super) struct Neighbors {
    /// Where each bin ends in `binned`.
    ends: Vec<u32>,
    binned: Vec<Binned>,
    lists: Vec<([u32; MOST_NEIGHBORS], u8)>,
}

impl Neighbors {
    /// Finds, for each agent, the nearest within `reach` on its floor.
    pub fn find(
        &mut self,
        agents: impl ExactSizeIterator<Item = (Point, i32)> + Clone,
        reach: f64,
    ) {
        let count = agents.len();
        let side = (2 * count).isqrt().next_power_of_two().max(4);
        // The shift makes coordinates positive, so that a cast rounds them down.
        let place = |value: f64| ((value + f64::from(1 << 27)) * (1.0 / reach)) as u64 as usize;
        let bin = |column: usize, row: usize, floor: i32| {
            (row.wrapping_add((floor as usize).wrapping_mul(7)) % side) * side + column % side
        };
        self.ends.clear();
        self.ends.resize(side * side + 1, 0);
        agents.clone().for_each(|(center, floor)| {
            self.ends[bin(place(center.x), place(center.y), floor) + 1] += 1
        });
        self.ends.iter_mut().fold(0, |before, end| {
            *end += before;
            *end
        });
        self.binned.resize(count, Binned::default());
        for ((center, floor), index) in agents.zip(0..) {
            let next = &mut self.ends[bin(place(center.x), place(center.y), floor)];
            self.binned[*next as usize] = Binned { center, floor, index };
            *next += 1;
        }
        self.lists.resize(count, Default::default());
        for me in &self.binned {
            let (column, row) = (place(me.center.x), place(me.center.y));
            let mut nearest = Nearest { found: [(reach * reach, 0); MOST_NEIGHBORS], count: 0 };
            // Its own bin comes first, so that few later agents are near enough to count.
            for (dx, dy) in [(1, 1), (0, 1), (2, 1), (1, 0), (1, 2), (0, 0), (2, 0), (0, 2), (2, 2)]
            {
                let bin = bin(column + dx - 1, row + dy - 1, me.floor);
                let first = bin.checked_sub(1).map_or(0, |before| self.ends[before]);
                for other in &self.binned[first as usize..self.ends[bin] as usize] {
                    let offset = other.center - me.center;
                    if offset.dot(offset) < nearest.found[MOST_NEIGHBORS - 1].0
                        && other.floor == me.floor
                        && other.index != me.index
                    {
                        nearest.add(offset.dot(offset), other.index);
                    }
                }
            }
            self.lists[me.index as usize] =
                (nearest.found.map(|(_, index)| index), nearest.count as u8);
        }
    }

    /// Nearest first.
    #[inline]
    pub fn of(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        let (list, count) = &self.lists[index];
        list[..usize::from(*count)].iter().map(|&index| index as usize)
    }
}

struct Nearest {
    found: [(f64, u32); MOST_NEIGHBORS],
    count: usize,
}

impl Nearest {
    #[inline]
    fn add(&mut self, squared: f64, index: u32) {
        let mut at = self.count.min(MOST_NEIGHBORS - 1);
        while at > 0 && self.found[at - 1].0 > squared {
            self.found[at] = self.found[at - 1];
            at -= 1;
        }
        self.found[at] = (squared, index);
        self.count = (self.count + 1).min(MOST_NEIGHBORS);
    }
}
