//! Any mix of step costs, heights, turns, seams, doors, zones and the game's own rule equals Dijkstra.

use std::task::Poll;

use tilepath::*;

use crate::{
    oracle::{Mover, close, game_rule},
    question::Question,
    random::{Mix, Scene, StepMix, any_topology},
    routes::ask_between_edits,
    seeds::for_seeds,
};

#[test]
fn moves_and_doors_are_the_oracles_through_any_edits() {
    for_seeds(120, |random| {
        let mut scene = Scene::ruled(random, 9);
        for _ in 0..3 {
            let mover = scene.mover();
            scene.assert_same_moves(&mover);
            for from in scene.world.area.cells() {
                for (to, ..) in
                    scene.world.moves(&mover, from).into_iter().filter(|step| step.2.is_none())
                {
                    let door = scene.world.door(&mover, from, to, false);
                    assert_eq!(scene.grid.door(mover.id, from, to), door, "{from} to {to}");
                }
            }
            (0..10).for_each(|_| scene.edit());
        }
    });
}

#[test]
fn any_rules_any_mover_any_goal() {
    for_seeds(250, |random| ask_between_edits(Scene::ruled(random, 15), 12));
}

/// Maps that are large enough for landmarks, blocks and jumps, with one rule or two on them.
#[test]
fn every_engine_is_exact_under_the_rules_that_it_is_chosen_for() {
    let mut engines = std::collections::BTreeSet::new();
    let engines = std::sync::Mutex::new(&mut engines);
    for_seeds(40, |mut random| {
        let topology = any_topology(&mut random);
        let mut rate = |rates: &[u32]| rates[random.usize(..rates.len())];
        let mix = Mix {
            walls: rate(&[20, 150]),
            costs: rate(&[0, 0, 100]),
            links: rate(&[0, 0, 0, 1]),
            ..Mix::default()
        };
        let rules = StepMix {
            heights: rate(&[0, 0, 1, 900]),
            step_costs: rate(&[0, 2, 2, 500]),
            doors: rate(&[0, 0, 1]),
            turners: rate(&[0, 0, 0, 300]),
            ..StepMix::default()
        };
        let mut scene = Scene::new(random, topology, mix, 56, 1);
        if scene.random.u8(..5) == 0 {
            scene.try_wrap(Wrap::Both);
        }
        scene.add_step_rules(rules);
        let mut finder = Pathfinder::new();
        for round in 0..8 {
            let mover = scene.mover();
            let [start, goal] = [(); 2].map(|()| scene.open_cell(&mover));
            let query = RouteQuery::new(start, goal).profile(mover.id);
            let query = if mover.turn > 0 && round % 2 == 0 { query.fewest_turns() } else { query };
            let answer = finder.find(&scene.grid, &query);
            let mut costs = scene.world.costs_from(&mover, start);
            costs.retain(|&cell, _| scene.world.under(&mover, cell).any(|under| under == goal));
            let cheapest = costs.into_values().min_by(f64::total_cmp);
            assert_eq!(answer.is_ok(), cheapest.is_some(), "{answer:?}");
            if let Some((route, cost)) = answer.ok().zip(cheapest) {
                assert!(close(route.cost(), cost), "{} and not {cost}", route.cost());
                scene.world.assert_legal(&mover, &route);
            }
            engines.lock().unwrap().extend(finder.last_engine());
            (0..scene.random.u8(..4)).for_each(|_| scene.edit());
            scene.upkeep();
        }
    });
    let engines = engines.into_inner().unwrap();
    let expected = ["bearings", "blocks", "cells", "corners", "headings", "jumps"];
    assert!(expected.iter().all(|engine| engines.contains(engine)), "{engines:?}");
}

#[test]
fn a_search_that_is_edited_as_it_runs_ends_with_the_cheapest_route() {
    for_seeds(200, |random| {
        let (mut scene, mut finder) = (Scene::ruled(random, 12), Pathfinder::new());
        for _ in 0..5 {
            let question = Question::random(&mut scene);
            let slice = scene.random.u64(1..100);
            finder.begin(&question.query);
            let answer = (0..20_000).find_map(|_| {
                if let Poll::Ready(answer) = finder.resume(&scene.grid, &mut Budget::new(slice)) {
                    return Some(answer);
                }
                scene.edit();
                scene.upkeep();
                None
            });
            question.assert_answered_by(&scene.world, &answer.expect("the search ends"));
        }
    });
}

#[test]
fn a_scheduler_answers_as_a_pathfinder_does() {
    for_seeds(40, |random| {
        let mut scene = Scene::ruled(random, 12);
        let questions: Vec<_> = (0..6).map(|_| Question::random(&mut scene)).collect();
        let mut scheduler = Scheduler::with_lanes(2);
        for (key, question) in questions.iter().enumerate() {
            scheduler.request(key, question.query.clone());
        }
        while !scheduler.is_empty() {
            for answer in scheduler.run(&mut scene.grid, &mut Budget::new(300)) {
                questions[answer.key].assert_answered_by(&scene.world, &answer.result);
            }
        }
    });
}

#[test]
fn a_stepper_ends_as_a_pathfinder_does() {
    for_seeds(60, |random| {
        let mut scene = Scene::ruled(random, 10);
        let question = Question::random(&mut scene);
        let mut stepper = Stepper::new(&question.query);
        while stepper.result().is_none() {
            stepper.step(&scene.grid);
        }
        question.assert_answered_by(&scene.world, &stepper.result().unwrap().cloned());
    });
}

#[test]
fn a_borrowed_rule_gives_what_an_owned_one_does() {
    for_seeds(100, |random| {
        let mut scene = Scene::ruled(random, 12);
        scene.step_mix.iter_mut().for_each(|mix| mix.rules = 0);
        let mut question = Question::random(&mut scene);
        let seed = scene.random.u64(..);
        question.mover.rule = Some(seed);
        let answer = Pathfinder::new()
            .find_with(&scene.grid, &question.query, |from, to| game_rule(seed, from, to));
        question.assert_answered_by(&scene.world, &answer);
    });
}

#[test]
fn a_route_notices_exactly_the_edits_that_affect_it() {
    for_seeds(300, |random| {
        let mut scene = Scene::ruled(random, 8);
        let mover = scene.mover();
        let query =
            RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover)).profile(mover.id);
        let Ok(route) = Pathfinder::new().find(&scene.grid, &query.straightened()) else { return };
        let steps: Vec<_> = route.steps().collect();
        let from = scene.random.usize(..=route.step_count());
        let terms = |scene: &Scene, pair: &[Step]| {
            let [from, to] = [pair[0].cell(), pair[1].cell()];
            let moves = scene.world.moves(&mover, from);
            let step = moves.iter().find(|step| (step.0, step.2) == (to, pair[1].link()))?;
            let ground = scene.world.ground(&mover, to).filter(|_| step.2.is_none());
            Some((step.1, ground, scene.world.door(&mover, from, to, step.2.is_some())))
        };
        let planned: Vec<_> =
            steps[from..].windows(2).map(|pair| terms(&scene, pair).unwrap()).collect();
        for _ in 0..12 {
            scene.edit();
            let now: Vec<_> = steps[from..].windows(2).map(|pair| terms(&scene, pair)).collect();
            let cut = planned
                .iter()
                .zip(&now)
                .position(|(then, now)| now.is_none_or(|now| now.2.is_some() && now.2 != then.2));
            let is_repriced = planned.iter().zip(&now).any(|(&then, &now)| Some(then) != now);
            match route.change(&scene.grid, from) {
                Some(RouteChange::Cut { step, .. }) => assert_eq!(Some(step - from - 1), cut),
                change => assert_eq!((change.is_some(), None), (is_repriced, cut)),
            }
        }
    });
}

#[test]
fn a_route_holds_under_a_rule_until_that_answers_otherwise() {
    for_seeds(150, |random| {
        let mut scene = Scene::ruled(random, 9);
        let mover = scene.mover();
        let bare =
            RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover)).profile(mover.id);
        let under = |seed| {
            bare.clone().with_rule(std::sync::Arc::new(move |from, to| game_rule(seed, from, to)))
        };
        let Ok(route) = Pathfinder::new().find(&scene.grid, &under(1)) else { return };
        let cells: Vec<_> = route.cells().collect();
        for from in 0..cells.len() {
            let rulings =
                |seed| cells[from..].windows(2).map(move |pair| game_rule(seed, pair[0], pair[1]));
            assert!(route.holds_under(&scene.grid, &under(1), from));
            assert_eq!(route.holds_under(&scene.grid, &under(2), from), rulings(1).eq(rulings(2)));
            assert_eq!(
                route.holds_under(&scene.grid, &bare, from),
                rulings(1).all(|extra| extra == Some(0))
            );
        }
    });
}

#[test]
fn a_taut_route_keeps_to_the_rules_between_its_steps() {
    for_seeds(300, |random| {
        let mut scene = Scene::ruled(random, 16);
        let Question { query, mover, .. } = Question::random(&mut scene);
        let mut finder = Pathfinder::new();
        let Ok(stepped) = finder.find(&scene.grid, &query) else { return };
        let taut = finder.find(&scene.grid, &query.clone().any_angle(0.1)).unwrap();
        assert!(taut.cost() <= stepped.cost() && taut.end() == stepped.end());
        assert!(taut.holds_under(&scene.grid, &query, 0));
        let doors = |route: &Route| {
            let steps = route.steps().filter(|step| step.door().is_some());
            steps.map(|step| (step.cell(), step.door(), step.point())).collect::<Vec<_>>()
        };
        assert_eq!(doors(&taut), doors(&stepped));
        let world = &scene.world;
        let steps: Vec<_> = taut.steps().collect();
        for pair in steps.windows(2).filter(|pair| world.ground(&mover, pair[0].cell()).is_some()) {
            let [from, to] = [pair[0], pair[1]];
            let moves = world.moves(&mover, from.cell());
            assert!(moves.iter().any(|step| (step.0, step.2) == (to.cell(), to.link())));
            assert_eq!(to.door(), world.door(&mover, from.cell(), to.cell(), to.link().is_some()));
            if [from, to].iter().any(|step| step.point() != world.center(step.cell())) {
                assert_crosses_freely(&scene, &mover, from, to);
            }
        }
    });
}

/// Each edge that the true line between two steps crosses must be one that the mover can cross with no leave.
fn assert_crosses_freely(scene: &Scene, mover: &Mover, from: Step, to: Step) {
    let world = &scene.world;
    let points =
        (0..=97).map(|at| from.point() + (to.point() - from.point()) * (f64::from(at) / 97.0));
    let mut cells: Vec<_> = points
        .map(|point| world.topology.cell_at(point).unwrap().on_floor(to.cell().floor))
        .collect();
    cells.dedup();
    for pair in cells.windows(2).filter(|pair| world.sides(pair[0]).contains(&pair[1])) {
        assert!(world.moves(mover, pair[0]).iter().any(|step| step.0 == pair[1]), "{pair:?}");
        assert_eq!(world.door(mover, pair[0], pair[1], false), None, "{pair:?}");
    }
}

#[test]
fn regions_part_exactly_the_cells_that_no_moves_join() {
    for_seeds(120, |random| {
        let mut scene = Scene::ruled(random, 10);
        let mover = scene.mover();
        for _ in 0..3 {
            scene.grid.prepare();
            let world = &scene.world;
            let open: Vec<_> =
                world.area.cells().filter(|&cell| world.ground(&mover, cell).is_some()).collect();
            let mut parts: std::collections::BTreeMap<_, _> =
                open.iter().map(|&cell| (cell, cell)).collect();
            for &from in &open {
                for (to, ..) in world.moves(&mover, from) {
                    let [old, new] = [parts[&to], parts[&from]];
                    parts.values_mut().filter(|part| **part == old).for_each(|part| *part = new);
                }
            }
            let region = |cell| scene.grid.region(mover.id, cell);
            for (&a, &b) in open.iter().flat_map(|a| open.iter().map(move |b| (a, b))) {
                assert_eq!(region(a) == region(b), parts[&a] == parts[&b], "{a} and {b}");
            }
            (0..6).for_each(|_| scene.edit());
        }
    });
}

#[test]
fn a_resized_or_rewrapped_grid_keeps_the_rules_between_cells_that_still_touch() {
    for_seeds(150, |random| {
        let mut scene = Scene::ruled(random, 10);
        let old = scene.world.area;
        let area = Area::new(scene.cell(), scene.cell()).grown(scene.random.u32(..3));
        let area = Area::new(
            area.min_cell(),
            if scene.random.bool() { old.max_cell() } else { area.max_cell() },
        );
        let resized = match scene.random.bool() {
            true => scene.grid.resize(area),
            false => loop {
                match scene.grid.resize_some(area, &mut Budget::new(40), |_| Tile::VOID) {
                    Poll::Ready(result) => break result,
                    Poll::Pending => scene.edit(),
                }
            },
        };
        let fits = Grid::over(area, scene.world.topology).unwrap().set_wrap(scene.world.steps.wrap);
        assert_eq!(resized, fits);
        if resized.is_ok() {
            scene.world.area = area;
            scene.world.tiles.retain(|cell, _| area.contains(*cell));
            scene.forget_parted_steps();
        }
        if scene.random.bool() {
            scene.try_wrap(Wrap::X);
        }
        scene.movers.iter().for_each(|mover| scene.assert_same_moves(mover));
    });
}
