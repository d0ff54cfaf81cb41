//! Agents that need the game's leave at doors.

use tilepath::*;

use super::run::*;
use crate::{
    ascii::{FOUR_WAY, Map, cells},
    seeds::for_seeds,
};

fn set_door(grid: &mut Grid, cell: Cell) {
    let mut tile = Tile::OPEN;
    tile.door = true;
    grid.set_tile(cell, tile).unwrap();
}

/// An agent that has come to the door `D` on its way from `S` to `G`.
fn at_the_door() -> (Map, Run, AgentId) {
    let mut map = Map::new("BS.D.G", FOUR_WAY);
    let door = map.at('D');
    set_door(&mut map.grid, door);
    let mut run = Run::default();
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), pace(1.0));
    (0..500).for_each(|_| _ = run.tick(&map.grid, 1.0));
    assert_eq!(run.at_doors.remove(&id).unwrap().0, [Cell::new(2, 0), door]);
    (map, run, id)
}

#[test]
fn an_agent_waits_before_a_door_until_it_is_opened() {
    let (map, mut run, id) = at_the_door();
    run.crowd.finish_link(id).unwrap();
    run.tick(&map.grid, 9.0);
    assert_eq!(run.cell(id), Cell::new(2, 0));
    assert_eq!(run.crowd.position(&map.grid, id), Some((Point::new(2.0, 0.0), 0)));
    run.crowd.open_door(id).unwrap();
    run.tick(&map.grid, 0.25);
    assert_eq!(run.crowd.position(&map.grid, id), Some((Point::new(2.25, 0.0), 0)));
    assert_eq!((run.finish(&map.grid), run.at_doors.len()), (1, 0));
}

#[test]
fn an_agent_goes_on_when_its_door_is_taken_away_and_fails_when_that_is_walled_up() {
    for (tile, arrivals) in [(Tile::OPEN, 1), (Tile::BLOCKED, 0)] {
        let (mut map, mut run, _) = at_the_door();
        map.grid.set_tile(map.at('D'), tile).unwrap();
        assert_eq!(run.finish(&map.grid), arrivals);
    }
}

#[test]
fn a_new_order_leaves_a_door_unless_it_leads_through_it_too() {
    let (map, mut run, id) = at_the_door();
    run.send(&map.grid, id, Cell::new(4, 0));
    assert_eq!(run.tick(&map.grid, 9.0), 0, "it does not ask again");
    assert!(run.crowd.is_at_door(id));
    run.send(&map.grid, id, map.at('B'));
    assert_eq!(run.crowd.occupant(map.at('D')), None);
    assert_eq!(run.finish(&map.grid), 1);
    assert_eq!(run.trails[&id], cells([(2, 0), (1, 0), (0, 0)]));
}

#[test]
fn an_agent_turns_back_and_asks_when_a_door_appears_in_its_step() {
    let mut map = Map::new("SG", FOUR_WAY);
    let mut run = Run::default();
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), pace(1.0));
    run.tick(&map.grid, 0.3);
    map.grid.set_edge(map.at('S'), map.at('G'), Edge::Door).unwrap();
    run.tick(&map.grid, 9.0);
    assert!(run.trails[&id].is_empty() && run.at_doors.contains_key(&id));
}

#[test]
fn a_link_into_a_doorway_asks_for_the_door_first() {
    let mut map = Map::new("S#G", FOUR_WAY);
    let (start, goal) = (map.at('S'), map.at('G'));
    set_door(&mut map.grid, goal);
    map.grid.add_link(Link::one_way(start, goal, 1)).unwrap();
    let mut run = Run::default();
    let id =
        run.walker(&map.grid, start, goal, CrowdAgent::new(Pace::new(1.0).stops_at_links(true)));
    let (crowd, grid) = (&mut run.crowd, &map.grid);
    assert!(matches!(crowd.tick(grid, 9.0), [CrowdEvent::AtDoor { .. }]));
    crowd.open_door(id).unwrap();
    assert!(matches!(crowd.tick(grid, 9.0), [CrowdEvent::AtLink { .. }]));
    crowd.finish_link(id).unwrap();
    assert!(matches!(crowd.tick(grid, 9.0), [_, CrowdEvent::Arrived { .. }]));
}

#[test]
fn an_idle_agent_is_not_pushed_through_a_door() {
    let mut map = Map::new("SI.G.", FOUR_WAY);
    map.grid.set_edge(map.at('I'), Cell::new(2, 0), Edge::Door).unwrap();
    let mut run = Run { door_seconds: Some(0.0), ..Run::default() };
    let idle = run.add(&map.grid, map.at('I'), pace(4.0));
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), pace(4.0));
    run.finish(&map.grid);
    assert_eq!((run.blocker(id), run.cell(idle)), (Some(idle), map.at('I')));
}

#[test]
fn two_groups_pass_in_a_slow_door_and_each_agent_asks_each_time() {
    let door = Cell::new(7, 3);
    for (topology, door_seconds) in TOPOLOGIES.into_iter().zip([2.0, 0.5, 1.0]) {
        let mut grid = walled(15, 7, topology, |cell| cell.x == door.x && cell != door);
        set_door(&mut grid, door);
        let mut run = Run::default();
        for west in Area::new(Cell::new(1, 1), Cell::new(2, 5)).cells() {
            run.walker(&grid, west, west.offset(11, 0), pace(4.0).follows_closely(true));
            run.walker(&grid, west.offset(11, 0), west, pace(4.0));
        }
        let mut opened = 0;
        while !run.under_orders.is_empty() {
            assert!(run.seconds < 600.0);
            run.tick(&grid, 0.1);
            for (id, _) in run.at_doors.extract_if(.., |_, it| run.seconds >= it.1 + door_seconds) {
                run.crowd.open_door(id).unwrap();
                opened += 1;
            }
        }
        assert_eq!(run.finish(&grid), 20, "{topology:?}");
        assert_eq!(run.trails.values().flatten().filter(|&&cell| cell == door).count(), opened);
    }
}

#[test]
fn traffic_changes_no_route_while_its_agent_waits_at_a_door() {
    for_seeds(3, |mut random| {
        let mut grid = rooms(17, FOUR_WAY);
        let [starts, goals, doors] = [(); 3].map(|()| open_cells(&grid, &mut random));
        doors.into_iter().take(80).for_each(|cell| set_door(&mut grid, cell));
        let mut run = Run::default();
        for (from, to) in starts.into_iter().zip(goals).take(70) {
            run.walker(&grid, from, to, pace(6.0));
        }
        let mut reroutes = 0;
        let mut waiting = Vec::new();
        for _ in 0..100 {
            for event in run.crowd.tick(&grid, 0.2).to_vec() {
                if let CrowdEvent::Rerouted { agent, .. } = event {
                    reroutes += 1;
                    assert!(!waiting.contains(&agent), "{agent:?}");
                } else if let CrowdEvent::AtDoor { agent, .. } = event {
                    waiting.push(agent);
                }
            }
            waiting.drain(..).for_each(|agent| run.crowd.open_door(agent).unwrap());
        }
        assert!(reroutes > 0);
    });
}
