//! Every route is the cheapest, whatever the map, the mover, the goal and the state of the tables.

use std::task::Poll;

use tilepath::*;

use crate::{
    question::Question,
    random::{Mix, Scene, any_topology},
    seeds::for_seeds,
};

pub fn ask_between_edits(mut scene: Scene, rounds: u32) {
    let mut finder = Pathfinder::new();
    for _ in 0..rounds {
        let question = Question::random(&mut scene);
        let answer = finder.find(&scene.grid, &question.query);
        question.assert_answered_by(&scene.world, &answer);
        assert!(answer.is_err() || answer.unwrap().change(&scene.grid, 0).is_none());
        (0..scene.random.u8(..4)).for_each(|_| scene.edit());
        scene.upkeep();
    }
}

#[test]
fn any_map_any_mover_any_goal() {
    for_seeds(250, |random| ask_between_edits(Scene::mixed(random, 18), 14));
}

/// Maps that are plain enough for jumps, and large enough for long ones and for landmarks.
#[test]
fn every_tier_of_jumps() {
    for_seeds(48, |mut random| {
        let mut rare = || u32::from(random.u8(..4) == 0);
        let mix = Mix {
            costs: rare(),
            edges: rare(),
            links: rare(),
            walls: [5, 40, 150, 300][random.usize(..4)],
            oddities: 0,
        };
        let topology = any_topology(&mut random);
        ask_between_edits(Scene::new(random, topology, mix, 64, 1 + mix.links as i32), 10);
    });
}

#[test]
fn a_search_that_is_edited_as_it_runs_ends_with_the_cheapest_route() {
    for_seeds(250, |random| {
        let mut scene = Scene::mixed(random, 18);
        let mut finder = Pathfinder::new();
        for _ in 0..6 {
            let question = Question::random(&mut scene);
            let slice = scene.random.u64(1..60);
            let edits = scene.random.bool();
            finder.begin(&question.query);
            let answer = (0..20_000).find_map(|_| {
                if let Poll::Ready(answer) = finder.resume(&scene.grid, &mut Budget::new(slice)) {
                    return Some(answer);
                }
                if edits {
                    scene.edit();
                }
                scene.upkeep();
                None
            });
            question.assert_answered_by(&scene.world, &answer.expect("the search ends"));
        }
    });
}

#[test]
fn a_route_notices_exactly_the_edits_that_affect_it() {
    for_seeds(200, |random| {
        let mut scene = Scene::mixed(random, 10);
        let mover = scene.mover();
        let query =
            RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover)).profile(mover.id);
        let Ok(route) = Pathfinder::new().find(&scene.grid, &query.straightened()) else { return };
        let steps = route.steps().collect::<Vec<_>>();
        let from = scene.random.usize(..=route.step_count());
        for _ in 0..12 {
            scene.edit();
            let now = |pair: &[Step]| {
                let moves = scene.world.moves(&mover, pair[0].cell());
                moves
                    .iter()
                    .find(|step| (step.0, step.2) == (pair[1].cell(), pair[1].link()))
                    .map(|step| step.1)
            };
            let cut = steps[from..]
                .windows(2)
                .find(|pair| now(pair).is_none())
                .map(|pair| pair[1].index());
            let repriced = steps[from..].windows(2).any(|pair| {
                now(pair).is_some_and(|cost| (cost - pair[1].cost() + pair[0].cost()).abs() > 1e-3)
            });
            match route.change(&scene.grid, from) {
                Some(RouteChange::Cut { step, .. }) => assert_eq!(Some(step), cut),
                change => assert_eq!((change.is_some(), None), (repriced, cut)),
            }
        }
    });
}

#[test]
fn a_cut_route_is_the_longest_affordable_start() {
    for_seeds(100, |random| {
        let mut scene = Scene::mixed(random, 14);
        let question = Question::random(&mut scene);
        let Ok(route) = Pathfinder::new().find(&scene.grid, &question.query) else { return };
        let budget = f64::from(scene.random.u8(..12));
        let affordable: Vec<_> = route.steps().filter(|step| step.cost() <= budget).collect();
        let cut = route.cut_at(budget);
        assert_eq!(cut.steps().collect::<Vec<_>>(), affordable);
        assert_eq!(cut.is_partial(), route.is_partial() || affordable.len() <= route.step_count());
        scene.world.assert_legal(&question.mover, &cut);
    });
}

#[test]
fn a_resized_grid_keeps_what_it_held() {
    for_seeds(80, |random| {
        let mut scene = Scene::mixed(random, 12);
        let area = Area::new(scene.cell(), scene.cell()).grown(scene.random.u32(..4));
        scene.grid.resize(area).unwrap();
        scene.world.area = area;
        scene.world.tiles.retain(|cell, _| area.contains(*cell));
        scene.world.bans.retain(|(from, to)| area.contains(*from) && area.contains(*to));
        ask_between_edits(scene, 5);
    });
}

#[test]
fn passing_a_step_is_walking_to_it() {
    for_seeds(150, |random| {
        let mut scene = Scene::mixed(random, 14);
        let mut query = Question::random(&mut scene).query;
        query = if scene.random.bool() { query.any_angle(0.2) } else { query };
        let Ok(route) = Pathfinder::new().find(&scene.grid, &query) else { return };
        let steps = route.steps().collect::<Vec<_>>();
        let pace = Pace::new(3.0).slowed_by_cost(true);
        let mut follower = Follower::new(&scene.grid, route, steps[0].point());
        for (taken, &step) in steps.iter().enumerate().skip(1) {
            let mut walker = follower.clone();
            let mut quick = follower.clone();
            assert_eq!(walker.advance(), Some(step));
            assert_eq!((walker.reached(), walker.steps_taken()), (step, taken));
            follower = walker.clone();
            let is_plain = step.link().is_none()
                && steps.get(taken + 1).is_some_and(|next| next.link().is_none());
            let walked = is_plain.then(|| (step, walker.walk(&mut step.point(), 0.0, pace, drop)));
            assert_eq!(quick.pass(pace), walked);
            assert_eq!(quick.reached(), steps[taken - usize::from(!is_plain)]);
        }
    });
}
