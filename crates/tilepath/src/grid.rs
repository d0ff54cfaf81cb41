//! The grid: a map, and the tables of each profile on it.

mod copy;
mod edit;
mod lazy_tables;
mod lending;
mod links;
mod profiles;
mod resize;
mod resizing;
mod scrap;
mod sharing;
mod steps;

use alloc::boxed::Box;

#[allow(unused_imports, reason = "it is for the scheduler")]
pub(crate) use self::copy::GridCopy;
pub(crate) use self::lazy_tables::LazyTables;
use self::{resizing::Resizing, scrap::Scrap};
use crate::{
    collections::Slab,
    map::{Edge, GridError, Journal, Lineage, Profile, ProfileId, Revision, Source, Tile},
    movement::Ground,
    space::{Area, Cell, Topology, Wrap},
    tables::Tables,
};

/// How many edits [`Grid::edits_since`] can list.
const MOST_EDITS_LISTED: usize = 4096;

/// One navigable space: its cells, the links between them, and the kinds of mover that cross it.
///
/// An edit applies at once, and the next query is exact. Searches only read the grid, so many threads can
/// share it. [`Self::prepare`] is optional, and makes them several times faster.
///
/// ```
/// use tilepath::{Cell, Diagonals, Grid, Pathfinder, RouteQuery, Topology};
///
/// let mut grid = Grid::new(3, 2, Topology::Square(Diagonals::Never))?;
/// grid.set_blocked(Cell::new(1, 0), true)?;
/// let route = Pathfinder::new().find(&grid, &RouteQuery::new(Cell::new(0, 0), Cell::new(2, 0)))?;
/// assert_eq!(route.cost(), 4.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Grid {
    pub(crate) source: Source,
    pub(crate) profiles: Slab<LazyTables>,
    pub(crate) journal: Journal,
    resizing: Option<Box<Resizing>>,
    scrap: Scrap,
    pub(crate) lineage: Lineage,
    table_limit: usize,
    /// Its owner keeps its tables within budgets, so no query may do that work on the side.
    pub(crate) is_budgeted: bool,
}

impl Grid {
    /// A grid of open cells of cost 1, from (0, 0) to (`width` - 1, `height` - 1) on floor 0.
    ///
    /// # Errors
    /// If a size is 0 or passes the [`limits`](crate::limits).
    pub fn new(width: u32, height: u32, topology: Topology) -> Result<Self, GridError> {
        if width == 0 || height == 0 {
            return Err(GridError::Empty);
        }
        let last = |size: u32| {
            i32::try_from(size - 1).map_err(|_| GridError::TooLarge { width, height, floors: 1 })
        };
        Self::over(Area::new(Cell::new(0, 0), Cell::new(last(width)?, last(height)?)), topology)
    }

    /// A grid of open cells of cost 1 over any area, which may be negative or span floors.
    ///
    /// # Errors
    /// If the area passes the [`limits`](crate::limits).
    pub fn over(area: Area, topology: Topology) -> Result<Self, GridError> {
        Self::from_fn(area, topology, |_| Tile::OPEN)
    }

    /// A grid whose tiles come from a function, called in the order of [`Cell`]. This is the fastest way
    /// to load a map.
    ///
    /// # Errors
    /// If the area passes the [`limits`](crate::limits), or a tile costs 0.
    pub fn from_fn(
        area: Area,
        topology: Topology,
        tile: impl FnMut(Cell) -> Tile,
    ) -> Result<Self, GridError> {
        let mut source = Source::new(area, topology, Wrap::None)?;
        source.fill(area, tile)?;
        let mut profiles = Slab::default();
        profiles.insert(LazyTables::derived(Tables::new(&source, Profile::new())));
        Ok(Self::from_parts(source, profiles))
    }

    pub(crate) fn from_parts(source: Source, profiles: Slab<LazyTables>) -> Self {
        Self {
            source,
            profiles,
            journal: Journal::default(),
            resizing: None,
            scrap: Scrap::default(),
            lineage: Lineage::new(),
            is_budgeted: false,
            table_limit: Self::DEFAULT_TABLE_LIMIT,
        }
    }

    /// Whether a grid could cover this area with this many profiles, without making one.
    ///
    /// # Errors
    /// If it would pass the [`limits`](crate::limits).
    pub fn check_size(area: Area, profiles: usize) -> Result<(), GridError> {
        Source::check(area)?;
        Self::check_profile_count(area, profiles)
    }

    /// The cells that the grid covers, void ones included.
    #[inline]
    pub fn area(&self) -> Area {
        self.source.layout.area
    }

    /// The shape of its cells.
    #[inline]
    pub fn topology(&self) -> Topology {
        self.source.layout.topology
    }

    /// What a cell holds. Outside the grid that is [`Tile::VOID`].
    #[inline]
    pub fn tile(&self, cell: Cell) -> Tile {
        self.source.layout.vertex(cell).map_or(Tile::VOID, |vertex| self.source.tile(vertex))
    }

    /// The rule for crossing from one cell to its neighbour, or `None` if it may be crossed only the
    /// other way or if the two are not neighbours on the grid.
    pub fn edge(&self, from: Cell, to: Cell) -> Option<Edge> {
        let (from, dir, to) = self.side(from, to).ok()?;
        match (self.source.bans.get(from).has(dir), self.source.bans.get(to).has(dir.opposite())) {
            (false, false) if self.source.door_edges.get(from).has(dir) => Some(Edge::Door),
            (false, false) => Some(Edge::Open),
            (false, true) => Some(Edge::OneWay),
            (true, true) => Some(Edge::Wall),
            (true, false) => None,
        }
    }

    /// Whether a diagonal step costs the same as a straight one. See [`Self::set_equal_diagonals`].
    pub fn has_equal_diagonals(&self) -> bool {
        self.source.settings.equal_diagonals
    }

    /// Whether a mover can stand on a cell. It is false for an unknown profile.
    #[inline]
    pub fn is_open(&self, profile: ProfileId, cell: Cell) -> bool {
        let vertex = self.source.layout.vertex(cell);
        self.tables(profile).zip(vertex).is_some_and(|(tables, vertex)| tables.view.is_open(vertex))
    }

    /// Every cell that a mover can reach from `cell` in one step or by one link, with what that costs.
    /// Each is priced as the first move of a route, so it has no turn to pay for.
    pub fn moves(&self, profile: ProfileId, cell: Cell) -> impl Iterator<Item = (Cell, f64)> {
        let layout = &self.source.layout;
        let moves = self
            .tables(profile)
            .zip(layout.vertex(cell))
            .map(|(tables, vertex)| tables.view.moves_out(vertex));
        moves.into_iter().flatten().map(|step| (layout.cell(step.other), step.cost.to_f64()))
    }

    /// Where the grid is in its life. It changes with every edit that changes something.
    #[inline]
    pub fn revision(&self) -> Revision {
        self.journal.now()
    }

    /// The cells edited since an earlier revision, link ends included, perhaps with repeats.
    ///
    /// It is `None` if anything may have changed: after more than 4096 edits, after a rebuild, or for a
    /// revision of another grid.
    pub fn edits_since(&self, revision: Revision) -> Option<impl Iterator<Item = Cell>> {
        let edits =
            self.journal.since(revision).filter(|edits| edits.len() <= MOST_EDITS_LISTED)?;
        Some(edits.map(|vertex| self.source.layout.cell(vertex)))
    }

    /// The bytes that the map and its tables hold. A profile counts in full before it is [derived](Self::is_derived).
    pub fn memory_usage(&self) -> usize {
        let tables: usize =
            self.profiles.iter().map(|(_, tables)| tables.bytes(&self.source)).sum();
        let resizing = self.resizing.as_ref().map_or(0, |resizing| resizing.bytes());
        self.source.bytes() + self.journal.bytes() + tables + resizing + self.scrap.bytes()
    }

    /// The map as a profile meets it, with no query's cells laid over it.
    #[inline]
    pub(crate) fn ground(&self, profile: ProfileId) -> Option<Ground<'_>> {
        Some(Ground::bare(&self.source, &self.tables(profile)?.view))
    }

    /// The tables of a profile, which is derived now if need be.
    #[inline]
    pub(crate) fn tables(&self, profile: ProfileId) -> Option<&Tables> {
        Some(self.profiles.get(profile.0)?.force(&self.source))
    }
}

impl core::fmt::Debug for Grid {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Grid")
            .field("area", &self.area())
            .field("topology", &self.topology())
            .field("links", &self.source.links.len())
            .field("profiles", &self.profiles.len())
            .finish_non_exhaustive()
    }
}
