use tilepath_benchmarks::report::figure;

const LEFT: f64 = 260.0;
const DECADE: f64 = 150.0;
const ROW: usize = 24;

/// A bar for each speed-up, on a logarithmic axis. Sealed goals are left out, since they would dwarf the rest,
/// and so are the first queries after edits.
pub fn svg(bars: &[(&str, f64)]) -> String {
    let is_shown = |name: &str| !name.starts_with("sealed") && !name.contains("first query");
    let bars: Vec<_> = bars.iter().filter(|(name, _)| is_shown(name)).collect();
    let bottom = 44 + ROW * bars.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='16' y='24' font-weight='bold'>Times as fast as pathfinding::astar (geometric mean over the maps)</text>\n",
        bottom + 28
    );
    for decade in 0..4 {
        let x = LEFT + DECADE * f64::from(decade);
        svg += &format!("<path d='M{x} 38V{bottom}' stroke='#ccc'/>");
        svg += &format!(
            "<text x='{x}' y='{}' text-anchor='middle'>{}</text>\n",
            bottom + 16,
            10u32.pow(decade)
        );
    }
    for (at, (name, value)) in bars.into_iter().enumerate() {
        let y = 44 + ROW * at;
        let width = (DECADE * value.log10()).max(1.0);
        let is_peer = name.starts_with("grid_pathfinding") || name.starts_with("northstar");
        let fill = if is_peer { "#999" } else { "#0072b2" };
        svg += &format!("<text x='{}' y='{}' text-anchor='end'>{name}</text>", LEFT - 8.0, y + 13);
        svg += &format!("<rect x='{LEFT}' y='{y}' width='{width:.0}' height='17' fill='{fill}'/>");
        svg += &format!(
            "<text x='{:.0}' y='{}'>{}</text>\n",
            LEFT + width + 6.0,
            y + 13,
            figure(*value)
        );
    }
    svg + "</svg>\n"
}
