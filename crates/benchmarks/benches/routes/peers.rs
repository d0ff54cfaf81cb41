use crate::Figures;
use tilepath_benchmarks::maps::Map;
pub fn grid_pathfinding(_: &Map) -> Figures {
    vec![]
}
pub fn northstar(_: &Map) -> Figures {
    vec![]
}
