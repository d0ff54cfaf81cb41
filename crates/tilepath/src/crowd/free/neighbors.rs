use alloc::vec::Vec;

use super::{body::Body, orca::MOST_NEIGHBORS};
use crate::space::Point;

/// The nearest bodies of each, found through square bins that wrap round a table of fixed size.
#[derive(Clone, Debug, Default)]
pub(super) struct Neighbors {
    /// Where each bin ends in the sorted bodies.
    ends: Vec<u32>,
    centers: Vec<(Point, i32)>,
    lists: Vec<([u32; MOST_NEIGHBORS], u8)>,
}

impl Neighbors {
    /// Sorts bodies by bin, so that neighbours lie near each other in memory too, and finds for each the
    /// nearest within `reach` on its floor. `places` gets where each body went.
    pub fn find(
        &mut self,
        unsorted: &[Body],
        bodies: &mut Vec<Body>,
        places: &mut Vec<u32>,
        reach: f64,
    ) {
        let side = (2 * unsorted.len()).isqrt().next_power_of_two().max(4);
        // The shift makes coordinates positive, so that a cast rounds them down.
        let place = |value: f64| ((value + f64::from(1 << 27)) * (1.0 / reach)) as u32 as usize;
        let bin = |column: usize, row: usize, floor: i32| {
            (row.wrapping_add((floor as usize).wrapping_mul(7)) & (side - 1)) * side
                + (column & (side - 1))
        };
        places.clear();
        places.extend(unsorted.iter().map(|body| {
            bin(place(body.disc.position.x), place(body.disc.position.y), body.cell.floor) as u32
        }));
        self.ends.clear();
        self.ends.resize(side * side + 1, 0);
        places.iter().for_each(|&bin| self.ends[bin as usize + 1] += 1);
        self.ends.iter_mut().fold(0, |before, end| {
            *end += before;
            *end
        });
        bodies.resize(unsorted.len(), Body::default());
        for (body, place) in unsorted.iter().zip(places) {
            let next = &mut self.ends[*place as usize];
            (bodies[*next as usize], *place) = (*body, *next);
            *next += 1;
        }
        self.centers.clear();
        self.centers.extend(bodies.iter().map(|body| (body.disc.position, body.cell.floor)));
        self.lists.clear();
        for (me, &(center, floor)) in self.centers.iter().enumerate() {
            let (column, row) = (place(center.x), place(center.y));
            let mut nearest = Nearest { found: [(reach * reach, 0); MOST_NEIGHBORS], count: 0 };
            let mut scan = |first: usize, last: usize| {
                let start = first.checked_sub(1).map_or(0, |before| self.ends[before]);
                for (&(there, its_floor), other) in
                    self.centers[start as usize..self.ends[last] as usize].iter().zip(start..)
                {
                    let squared = (there - center).dot(there - center);
                    if (squared < nearest.found[MOST_NEIGHBORS - 1].0)
                        & (its_floor == floor)
                        & (other as usize != me)
                    {
                        nearest.add(squared, other);
                    }
                }
            };
            // Its own row comes first, so that few later bodies are near enough to count.
            for row in [row, row - 1, row + 1] {
                let (first, last) = (bin(column - 1, row, floor), bin(column + 1, row, floor));
                if first < last {
                    scan(first, last);
                } else {
                    scan(first, first | (side - 1));
                    scan(last & !(side - 1), last);
                }
            }
            self.lists.push((nearest.found.map(|(_, index)| index), nearest.count as u8));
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
