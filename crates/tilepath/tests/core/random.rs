//! Seeded random maps, edits and queries, kept in step between a grid and the oracle.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use tilepath::*;

use super::{
    oracle::{Mover, StepRules, World},
    parts::{Part, could_step, steps_between},
};

pub const RULES: [Diagonals; 4] =
    [Diagonals::Never, Diagonals::BothSidesOpen, Diagonals::OneSideOpen, Diagonals::Always];
pub const HEXES: [HexLayout; 6] = [
    HexLayout::Row,
    HexLayout::RowOdd,
    HexLayout::RowEven,
    HexLayout::Column,
    HexLayout::ColumnOdd,
    HexLayout::ColumnEven,
];

pub fn any_topology(random: &mut Rng) -> Topology {
    let rule = RULES[random.usize(..4)];
    match random.u8(..7) {
        0 => Topology::Staggered(rule),
        1 | 2 => Topology::Hex(HEXES[random.usize(..6)]),
        _ => Topology::Square(rule),
    }
}

/// How often each feature appears, in parts per thousand of cells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mix {
    pub walls: u32,
    pub costs: u32,
    pub oddities: u32,
    pub edges: u32,
    pub links: u32,
}

/// The same for the rules on steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepMix {
    pub heights: u32,
    pub step_costs: u32,
    pub doors: u32,
    pub zones: u32,
    /// These are in parts per thousand of movers, and of queries.
    pub turners: u32,
    pub rules: u32,
}

pub struct Scene {
    pub random: Rng,
    pub mix: Mix,
    pub step_mix: Option<StepMix>,
    pub grid: Grid,
    pub world: World,
    pub movers: Vec<Mover>,
}

#[derive(Clone, Debug)]
pub enum Aim {
    Cells(Vec<Cell>),
    Area(Area),
    Beside(Cell),
    Within(Cell, f64),
    Parts(Vec<Part>),
}

impl Aim {
    pub fn goal(&self) -> Goal {
        match self {
            Self::Cells(cells) if cells.len() == 1 => cells[0].into(),
            Self::Cells(cells) => Goal::any_of(cells.clone()),
            Self::Area(area) => (*area).into(),
            Self::Beside(cell) => Goal::beside(*cell),
            Self::Within(cell, range) => Goal::within(*cell, *range),
            Self::Parts(parts) => Goal::union(parts.iter().map(Part::goal)),
        }
    }

    /// The cells that "nearest" is measured to.
    pub fn focus(&self) -> Vec<Cell> {
        match self {
            Self::Cells(cells) => cells.clone(),
            Self::Area(area) => area.cells().collect(),
            Self::Beside(cell) | Self::Within(cell, _) => vec![*cell],
            Self::Parts(parts) => parts.iter().flat_map(|part| part.target.cells()).collect(),
        }
    }

    pub fn is_met(&self, world: &World, mover: &Mover, cell: Cell) -> bool {
        let mut under = world.under(mover, cell);
        match self {
            _ if !mover.may_stop(cell) => false,
            Self::Parts(parts) => parts.iter().any(|part| part.is_met(world, mover, cell)),
            Self::Cells(cells) => under.any(|cell| cells.contains(&cell)),
            Self::Area(area) => under.any(|cell| area.contains(cell)),
            Self::Within(center, range) => under.any(|cell| {
                cell.floor == center.floor && world.vector(cell, *center).length() <= range + 1e-9
            }),
            Self::Beside(target) => {
                under.clone().all(|cell| cell != *target)
                    && under.any(|cell| could_step(world, mover, cell, *target))
            }
        }
    }
}

impl Scene {
    /// Any layout, with any mix of features, up to `side` cells across.
    pub fn mixed(mut random: Rng, side: i32) -> Self {
        let topology = any_topology(&mut random);
        let mut rate = |rates: &[u32]| rates[random.usize(..rates.len())];
        let mix = Mix {
            walls: rate(&[0, 30, 100, 200, 350]),
            costs: rate(&[0, 0, 2, 50, 600]),
            oddities: rate(&[0, 0, 3, 100]),
            edges: rate(&[0, 0, 0, 2, 80]),
            links: rate(&[0, 0, 4, 20]),
        };
        let floors = if mix.links > 0 { random.i32(1..=3) } else { 1 };
        Self::new(random, topology, mix, side, floors)
    }

    pub fn new(mut random: Rng, topology: Topology, mix: Mix, side: i32, floors: i32) -> Self {
        let min = Cell::new(random.i32(-9..3), random.i32(-9..3)).on_floor(random.i32(-1..=0));
        let mut size = || random.i32(0..side).max(random.i32(0..side));
        let area = Area::new(min, min.offset(size(), size()).on_floor(min.floor + floors - 1));
        let equal_diagonals = random.u8(..6) == 0;
        let mut grid = Grid::over(area, topology).unwrap();
        grid.set_equal_diagonals(equal_diagonals);
        let tiles = area.cells().map(|cell| (cell, Tile::OPEN)).collect();
        let world = World {
            topology,
            area,
            equal_diagonals,
            tiles,
            bans: BTreeSet::new(),
            links: BTreeMap::new(),
            steps: StepRules::default(),
        };
        let mut scene =
            Self { random, mix, step_mix: None, grid, world, movers: vec![Mover::default()] };
        scene.add_mover();
        for cell in area.cells() {
            let tile = scene.tile();
            scene.set_tile(cell, tile);
            scene.maybe(mix.edges, Self::edit_edge);
            scene.maybe(mix.links, Self::add_link);
        }
        scene.add_mover();
        scene
    }

    /// A [mixed](Self::mixed) scene that has any mix of the rules on steps too.
    pub fn ruled(random: Rng, side: i32) -> Self {
        let mut scene = Self::mixed(random, side);
        let mut rate = |rates: &[u32]| rates[scene.random.usize(..rates.len())];
        let mix = StepMix {
            heights: rate(&[0, 5, 150, 900]),
            step_costs: rate(&[0, 0, 5, 700]),
            doors: rate(&[0, 0, 5, 80]),
            zones: rate(&[0, 0, 0, 900]),
            turners: rate(&[0, 0, 600]),
            rules: rate(&[0, 0, 400]),
        };
        let wrap = [Wrap::None, Wrap::None, Wrap::None, Wrap::X, Wrap::Y, Wrap::Both]
            [scene.random.usize(..6)];
        scene.try_wrap(wrap);
        scene.world.steps.alternating = scene.chance(120);
        scene.grid.set_alternating_diagonals(scene.world.steps.alternating);
        scene.add_step_rules(mix);
        scene
    }

    /// A [mixed](Self::mixed) scene for an even seed, and a [ruled](Self::ruled) one for an odd seed.
    pub fn either(random: Rng, side: i32) -> Self {
        if random.get_seed().is_multiple_of(2) {
            Self::mixed(random, side)
        } else {
            Self::ruled(random, side)
        }
    }

    /// Wraps the map, unless its layout cannot meet itself.
    pub fn try_wrap(&mut self, wrap: Wrap) {
        if self.grid.set_wrap(wrap).is_ok() {
            self.world.steps.wrap = wrap;
            self.forget_parted_steps();
        }
    }

    /// Drops what lay between cells that are neighbours no more.
    pub fn forget_parted_steps(&mut self) {
        let world = self.world.clone();
        let holds = |&(from, to): &(Cell, Cell)| {
            world.area.contains(from)
                && world.area.contains(to)
                && world.vector(from, to).length() < 1.5
        };
        self.world.bans.retain(holds);
        self.world.steps.doors.retain(holds);
        self.world.steps.costs.retain(|step, _| holds(step));
        self.world.steps.heights.retain(|cell, _| world.area.contains(*cell));
    }

    pub fn add_step_rules(&mut self, mix: StepMix) {
        self.step_mix = Some(mix);
        self.add_mover();
        for cell in self.world.area.cells() {
            if self.chance(mix.heights) {
                self.edit_height(cell);
            }
            let tile = self.with_doors_and_zones(self.world.tile(cell), mix);
            self.set_tile(cell, tile);
            self.maybe(mix.step_costs, Self::edit_step_cost);
            self.maybe(mix.doors.max(self.mix.edges / 4), Self::edit_edge);
        }
        self.add_mover();
        self.add_mover();
    }

    fn edit_height(&mut self, cell: Cell) {
        let height = match self.random.u8(..60) {
            0 => self.random.i16(..),
            _ => self.random.i16(-1..3),
        };
        self.grid.set_height(cell, height).unwrap();
        self.world.steps.heights.insert(cell, height);
    }

    /// A cell of the map that shares an edge or a corner with one, if a few tries find any.
    pub fn neighbor(&mut self, from: Cell) -> Option<Cell> {
        (0..6).find_map(|_| {
            let to =
                self.world.wrapped(from.offset(self.random.i32(-1..=1), self.random.i32(-2..=2)));
            let touches = to != from && self.world.vector(from, to).length() < 1.5;
            (touches && self.world.area.contains(to)).then_some(to)
        })
    }

    fn edit_step_cost(&mut self) {
        let costs = &self.world.steps.costs;
        let known = costs.keys().nth(self.random.usize(..=3 * costs.len())).copied();
        let from = self.cell();
        if let Some((from, to)) = known.or_else(|| Some((from, self.neighbor(from)?))) {
            let cost = [0, 1, 4, 255][self.random.usize(..4)];
            self.grid.set_step_cost(from, to, cost).unwrap();
            self.world.steps.costs.insert((from, to), cost);
        }
    }

    fn with_doors_and_zones(&mut self, mut tile: Tile, mix: StepMix) -> Tile {
        tile.door = self.chance(mix.doors);
        tile.zones =
            (0..3).filter(|_| self.chance(mix.zones / 3 * 2)).map(|at| Zone(7 * at + 1)).collect();
        tile
    }

    /// One edit of a rule on steps that the mix has, if it comes up.
    fn edit_step_rules(&mut self, mix: StepMix) -> bool {
        let cell = self.cell();
        match self.random.u8(..6) {
            0 if mix.heights > 0 => self.edit_height(cell),
            1 if mix.step_costs > 0 => self.edit_step_cost(),
            2 if mix.doors > 0 && self.random.bool() => self.edit_edge(),
            2 if mix.doors > 0 => {
                let tile =
                    self.with_doors_and_zones(self.world.tile(cell), StepMix { doors: 500, ..mix });
                self.set_tile(cell, tile);
            }
            _ => return false,
        }
        true
    }

    fn with_step_habits(
        &mut self,
        mut mover: Mover,
        mut profile: Profile,
        mix: StepMix,
    ) -> (Mover, Profile) {
        let mut small = || self.random.u8(..4);
        let [rise, drop, up, down, turn] = [(); 5].map(|()| small());
        if self.chance(500) {
            mover.climb = Some((rise.into(), drop.into()));
            profile = profile.climb(rise.into(), drop.into());
        }
        if self.chance(500) {
            mover.slope = (up, down * down);
            profile = profile.slope_cost(up, down * down);
        }
        if self.chance(mix.turners) {
            mover.turn = 1 + turn * turn;
            profile = profile.turn_cost(mover.turn);
        }
        if mix.doors > 0 && self.chance(300) {
            mover.digs = Some((Terrain(0), 3));
            profile = profile.dig(Terrain(0), 3);
        }
        if self.chance(mix.zones) {
            mover.zones = Some(vec![Zone(1), Zone(15)]);
            profile = profile.only_zones([Zone(1)]).only_zones([Zone(15)]);
        }
        (mover, profile)
    }

    fn chance(&mut self, per_thousand: u32) -> bool {
        self.random.u32(..1000) < per_thousand
    }

    fn maybe(&mut self, per_thousand: u32, edit: fn(&mut Self)) {
        if self.chance(per_thousand) {
            edit(self);
        }
    }

    pub fn cell(&mut self) -> Cell {
        let min = self.world.area.min_cell();
        let max = self.world.area.max_cell();
        Cell::new(self.random.i32(min.x..=max.x), self.random.i32(min.y..=max.y))
            .on_floor(self.random.i32(min.floor..=max.floor))
    }

    /// Most likely a cell that the mover can stand on.
    pub fn open_cell(&mut self, mover: &Mover) -> Cell {
        let cells: Vec<_> = (0..3).map(|_| self.cell()).collect();
        cells
            .iter()
            .copied()
            .find(|&cell| self.world.ground(mover, cell).is_some())
            .unwrap_or(cells[0])
    }

    pub fn tile(&mut self) -> Tile {
        let mut tile = Tile::OPEN;
        tile.blocked = self.chance(self.mix.walls);
        if self.chance(self.mix.costs) {
            tile.cost = [2, 3, 9, 255][self.random.usize(..4)];
        }
        if self.chance(self.mix.oddities) {
            match self.random.u8(..4) {
                0 => tile.void = true,
                1 => tile.lock = Some(Key(self.random.u8(..2))),
                _ => tile.terrain = Terrain(self.random.u8(1..3)),
            }
        }
        self.step_mix.map_or(tile, |mix| self.with_doors_and_zones(tile, mix))
    }

    pub fn set_tile(&mut self, cell: Cell, tile: Tile) {
        self.grid.set_tile(cell, tile).unwrap();
        self.world.tiles.insert(cell, tile);
    }

    fn edit_edge(&mut self) {
        let known =
            self.world.bans.iter().nth(self.random.usize(..=2 * self.world.bans.len())).copied();
        let (from, to) = known.unwrap_or_else(|| {
            let from = self.cell();
            (from, self.world.wrapped(self.random.choice(self.world.sides(from)).unwrap()))
        });
        let kinds = 3 + usize::from(self.step_mix.is_some_and(|mix| mix.doors > 0));
        let edge = [Edge::Open, Edge::Wall, Edge::OneWay, Edge::Door][self.random.usize(..kinds)];
        if self.world.area.contains(to) {
            self.set_edge(from, to, edge);
        }
    }

    pub fn set_edge(&mut self, from: Cell, to: Cell, edge: Edge) {
        self.grid.set_edge(from, to, edge).unwrap();
        for (step, banned) in [
            ((from, to), edge == Edge::Wall),
            ((to, from), matches!(edge, Edge::Wall | Edge::OneWay)),
        ] {
            let doors = &mut self.world.steps.doors;
            _ = if edge == Edge::Door { doors.insert(step) } else { doors.remove(&step) };
            _ = if banned { self.world.bans.insert(step) } else { self.world.bans.remove(&step) };
        }
    }

    fn add_link(&mut self) {
        let mut link = Link::one_way(
            self.cell(),
            self.cell(),
            [0, 1, 3, 20, u32::MAX][self.random.usize(..5)],
        );
        link.two_way = self.random.bool();
        link.kind = LinkKind(self.random.u8(..2));
        link.lock = self.chance(200).then_some(Key(0));
        self.world.links.insert(self.grid.add_link(link).unwrap(), link);
    }

    fn edit_link(&mut self) {
        let Some(id) = self.random.choice(self.world.links.keys().copied()) else {
            return self.add_link();
        };
        match self.random.u8(..4) {
            0 => self.add_link(),
            1 => assert_eq!(self.grid.remove_link(id).ok(), self.world.links.remove(&id)),
            _ => {
                let link = self.world.links.get_mut(&id).unwrap();
                link.enabled = !link.enabled;
                self.grid.set_link_enabled(id, link.enabled).unwrap();
            }
        }
    }

    pub fn add_mover(&mut self) {
        self.add_mover_among(&[0, 0, 1, 2]);
    }

    /// Adds a mover with one of these bulks, if the grid is square.
    pub fn add_mover_among(&mut self, bulks: &[i32]) {
        let is_square = matches!(self.world.topology, Topology::Square(_));
        let mover = Mover {
            bulk: if is_square { bulks[self.random.usize(..bulks.len())] } else { 0 },
            diagonals: self.chance(300).then(|| RULES[self.random.usize(..4)]),
            flies: self.chance(200),
            priced: self.chance(400).then(|| (Terrain(self.random.u8(..2)), 4)),
            forbidden: self.chance(400).then_some(Terrain(2)),
            key: self.chance(500).then_some(Key(0)),
            shunned_link: self.chance(300).then_some(LinkKind(1)),
            ..Mover::default()
        };
        let mut profile = Profile::new().size(mover.bulk as u32 + 1);
        profile = mover.diagonals.into_iter().fold(profile, Profile::diagonals);
        profile = if mover.flies { profile.ignore_costs() } else { profile };
        profile = mover
            .priced
            .into_iter()
            .fold(profile, |profile, (terrain, cost)| profile.terrain_cost(terrain, cost));
        profile = mover.forbidden.into_iter().fold(profile, Profile::forbid_terrain);
        profile = mover.key.into_iter().fold(profile, Profile::key);
        profile = mover.shunned_link.into_iter().fold(profile, Profile::forbid_link);
        let (mover, profile) = match self.step_mix {
            Some(mix) => self.with_step_habits(mover, profile, mix),
            None => (mover, profile),
        };
        self.movers.push(Mover { id: self.grid.add_profile(profile).unwrap(), ..mover });
    }

    pub fn mover(&mut self) -> Mover {
        self.movers[self.random.usize(..self.movers.len())].clone()
    }

    /// One edit of a kind that the mix has.
    pub fn edit(&mut self) {
        if self.step_mix.is_some_and(|mix| self.edit_step_rules(mix)) {
            return;
        }
        let cell = self.cell();
        match self.random.u8(..6) {
            0 if self.mix.edges > 0 => self.edit_edge(),
            1 if self.mix.links > 0 => self.edit_link(),
            2 => {
                let tile = self.tile();
                self.set_tile(cell, tile);
            }
            _ => {
                let mut tile = self.world.tile(cell);
                tile.blocked = !tile.blocked;
                self.set_tile(cell, tile);
            }
        }
    }

    /// Leaves the tables as they are, or half mended, or up to date.
    pub fn upkeep(&mut self) {
        match self.random.u8(..4) {
            0 => self.grid.prepare(),
            1 | 2 => {
                for mover in &self.movers {
                    let steps = 1 << self.random.u32(..11);
                    _ = self.grid.prepare_some(mover.id, &mut Budget::new(steps));
                }
            }
            _ => {}
        }
    }

    pub fn aim(&mut self, mover: &Mover) -> Aim {
        let cell = self.cell();
        match self.random.u8(..12) {
            0 => Aim::Cells((0..self.random.u8(2..20)).map(|_| self.cell()).collect()),
            1 => Aim::Area(Area::new(
                cell,
                cell.offset(self.random.i32(-3..4), self.random.i32(-3..4)),
            )),
            2 => Aim::Beside(cell),
            3 => Aim::Within(cell, [0.0, 1.0, 1.5, 3.0][self.random.usize(..4)]),
            4 => Aim::Cells(vec![cell.offset(self.random.i32(-9..9), self.random.i32(-9..9))]),
            5 => self.parts(),
            _ => Aim::Cells(vec![self.open_cell(mover)]),
        }
    }

    pub fn parts(&mut self) -> Aim {
        let count = [1, 1, 2, 3, 12][self.random.usize(..5)];
        let cells: Vec<_> = (0..count).map(|_| self.cell()).collect();
        Aim::Parts(cells.into_iter().map(|cell| Part::random(&mut self.random, cell)).collect())
    }

    /// Puts a few units round a mover at `start`, after it has been given its hazards.
    pub fn units(&mut self, mover: &mut Mover, start: Cell) -> Units {
        let mut units = Units::new();
        let own: Vec<_> = self.world.under(mover, start).collect();
        for _ in 0..self.random.u8(1..7) {
            let cell = self.cell();
            let area =
                Area::new(cell, cell.offset(self.random.i32(0..4) / 3, self.random.i32(0..4) / 3));
            let world = &self.world;
            // Past a seam there are no other cells for a unit to stand on.
            let is_real = |cell: &Cell| {
                world.images(*cell).all(|it| it == *cell) || world.area.contains(*cell)
            };
            let cells: Vec<_> = area.cells().filter(is_real).collect();
            let near = area.grown(4).cells().map(|cell| world.wrapped(cell));
            let near: Vec<_> = near.filter(|&cell| world.area.contains(cell)).collect();
            let overlaps = |&&at: &&Cell| world.under(mover, at).any(|cell| cells.contains(&cell));
            let taken: Vec<Cell> = near.iter().filter(overlaps).copied().collect();
            mover.taken.extend(taken);
            if self.random.bool() {
                units = units.ally(area);
                continue;
            }
            mover.avoided.extend(cells.iter().filter(|cell| !own.contains(cell)));
            if self.random.bool() {
                units = units.enemy(area);
                continue;
            }
            units = units.enemy_with_zone(area);
            let is_next_to =
                |own| cells.iter().any(|&cell| steps_between(world, mover, own, cell) <= 1.0);
            let zone = near
                .into_iter()
                .filter(|&cell| cell != start && world.under(mover, cell).any(is_next_to));
            let zone: Vec<_> = zone.collect();
            mover.halting.extend(zone);
        }
        units
    }

    /// A few tiles for a query to assume, mostly on and round some cells, and the world that holds them.
    pub fn assumption(&mut self, near: &[Cell]) -> (Vec<(Cell, Tile)>, World) {
        let mut tiles = Vec::new();
        for _ in 0..self.random.u8(1..12) {
            let middle = self.random.choice(near).copied().filter(|_| self.random.u8(..4) > 0);
            let cell = middle
                .unwrap_or_else(|| self.cell())
                .offset(self.random.i32(-1..=2), self.random.i32(-1..=2));
            tiles.push((cell, if self.random.bool() { Tile::OPEN } else { self.tile() }));
        }
        let mut world = self.world.clone();
        world.tiles.extend(tiles.iter().filter(|tile| self.world.area.contains(tile.0)).copied());
        (tiles, world)
    }

    /// Holds every move of a mover on the grid to the oracle's.
    pub fn assert_same_moves(&self, mover: &Mover) {
        for cell in self.world.area.cells() {
            let sorted = |mut moves: Vec<(Cell, f64)>| {
                moves.iter_mut().for_each(|step| step.1 = (step.1 * 1000.0).round());
                moves.sort_by(|a, b| a.partial_cmp(b).unwrap());
                // A two-way link from a cell to itself is one move.
                moves.dedup();
                moves
            };
            let expected = self.world.moves(mover, cell).into_iter().map(|step| (step.0, step.1));
            assert_eq!(
                self.grid.is_open(mover.id, cell),
                self.world.ground(mover, cell).is_some(),
                "{cell}"
            );
            assert_eq!(
                sorted(self.grid.moves(mover.id, cell).collect()),
                sorted(expected.collect()),
                "{cell}"
            );
        }
    }

    /// Sometimes gives a mover at `start` cells to avoid and cells that are dearer.
    pub fn hazards(&mut self, mover: &mut Mover, start: Cell) -> (Vec<Cell>, Vec<Cell>, u8) {
        let count = if self.chance(200) { self.random.u8(..12) } else { 0 };
        let [avoided, dearer] =
            [(); 2].map(|()| (0..count).map(|_| self.cell()).collect::<BTreeSet<_>>());
        let (extra, own) = (self.random.u8(1..), self.world.under(mover, start).collect());
        mover.avoided = &avoided - &own;
        mover.dearer = dearer.iter().map(|&cell| (cell, extra)).collect();
        (Vec::from_iter(avoided), Vec::from_iter(dearer), extra)
    }
}
