//! Tiny crowded maps, against an exhaustive joint search.

use std::{cell::RefCell, collections::HashSet};

use fastrand::Rng;
use tilepath::*;

use super::run::*;
use crate::seeds::for_seeds;

struct Case {
    grid: Grid,
    starts: Vec<Cell>,
    goals: Vec<Cell>,
}

impl Case {
    /// Up to 16 open cells and 6 agents, each of which could reach its goal alone.
    fn new(random: &mut Rng) -> Self {
        loop {
            let topology = TOPOLOGIES[random.usize(..3)];
            let (width, height) = (random.i32(3..=6), random.i32(2..=5));
            let share = random.u8(10..50);
            let walls: Vec<_> = (0..width * height).map(|_| random.u8(..100) < share).collect();
            let grid =
                walled(width, height, topology, |cell| walls[(cell.y * width + cell.x) as usize]);
            let mut starts = open_cells(&grid, random);
            let mut goals = open_cells(&grid, random);
            let cells = starts.len();
            let count = random.usize(2..=if cells > 10 { 4 } else { 6 });
            starts.truncate(count);
            goals.truncate(count);
            let has_route =
                |(&a, &b)| Pathfinder::new().is_reachable(&grid, &RouteQuery::new(a, b));
            if (count + 1..=16).contains(&cells) && starts.iter().zip(&goals).all(has_route) {
                return Self { grid, starts, goals };
            }
        }
    }

    /// Whether agents that move one at a time can all stand on their goals at once.
    fn is_solvable(&self) -> bool {
        let cells = open_cells(&self.grid, &mut Rng::with_seed(0));
        let number = |cell: Cell| cells.iter().position(|&it| it == cell).unwrap() as u32;
        let moves =
            |&cell| self.grid.moves(ProfileId::default(), cell).map(|it| number(it.0)).collect();
        let moves: Vec<Vec<_>> = cells.iter().map(moves).collect();
        let pack =
            |places: &[Cell]| places.iter().fold(0, |state, &cell| state << 4 | number(cell));
        let (start, goal) = (pack(&self.starts), pack(&self.goals));
        let mut seen = HashSet::from([start]);
        let mut stack = vec![start];
        while let Some(state) = stack.pop() {
            if state == goal {
                return true;
            }
            let shifts = (0..self.starts.len()).map(|agent| 4 * agent);
            let taken = shifts.clone().fold(0, |all, shift| all | 1 << (state >> shift & 15));
            for shift in shifts {
                let free =
                    moves[(state >> shift & 15) as usize].iter().filter(|&to| taken >> to & 1 == 0);
                let next = free.map(|to| state & !(15 << shift) | to << shift);
                stack.extend(next.filter(|&next| seen.insert(next)));
            }
        }
        false
    }
}

#[derive(Debug, Default)]
struct Tally {
    solvable: usize,
    /// Of those, the cases in which every order ended with an arrival, and in which all also came to rest on their goals.
    all_arrived: usize,
    all_stayed: usize,
    unsolvable: usize,
}

#[test]
fn what_a_joint_search_can_solve_is_solved_and_the_rest_is_reported() {
    let tally = RefCell::new(Tally::default());
    for_seeds(1000, |mut random| {
        let case = Case::new(&mut random);
        let (is_close, spread) = (random.bool(), if random.bool() { 0.0 } else { 4.0 });
        let mut run = Run::default();
        let mut ids = Vec::new();
        for (&from, &to) in case.starts.iter().zip(&case.goals) {
            let agent = pace(4.0 + spread * random.f64()).follows_closely(is_close);
            ids.push(run.walker(&case.grid, from, to, agent));
        }
        let arrived = run.finish(&case.grid);
        run.rest(&case.grid);
        for (id, goal) in ids.iter().zip(&case.goals) {
            match run.endings[id] {
                CrowdEvent::Arrived { goal: named, .. } => assert_eq!(named, Some(*goal)),
                ending => assert!(matches!(ending, CrowdEvent::Blocked { .. }), "{ending:?}"),
            }
        }
        let tally = &mut *tally.borrow_mut();
        if case.is_solvable() {
            tally.solvable += 1;
            tally.all_arrived += usize::from(arrived == ids.len());
            let stayed = ids.iter().map(|&id| run.cell(id)).eq(case.goals);
            tally.all_stayed += usize::from(arrived == ids.len() && stayed);
        } else {
            tally.unsolvable += 1;
        }
    });
    let tally = tally.into_inner();
    println!("{tally:?}");
    assert!(tally.unsolvable * 10 > tally.solvable, "the cases are hard: {tally:?}");
    assert!(tally.all_stayed * 1000 >= tally.solvable * 999, "{tally:?}");
}
