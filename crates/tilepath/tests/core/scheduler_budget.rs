//! What a scheduler spends its budget on.

use tilepath::*;

use crate::scheduling::*;

#[test]
fn tables_are_kept_for_the_profiles_in_use() {
    let blank = || Grid::new(64, 64, Topology::default()).unwrap();
    assert!(work_of(&mut Scheduler::new(), &mut blank(), &[]) > 0, "a lone profile is in use");

    let (mut grid, mut scheduler) = (blank(), Scheduler::new());
    let profiles = [2, 3].map(|size| grid.add_profile(Profile::new().size(size)).unwrap());
    assert_eq!(work_of(&mut scheduler, &mut grid, &[]), 0);
    profiles.into_iter().for_each(|profile| scheduler.request(0, across(9).profile(profile)));
    scheduler.cancel(&0);
    scheduler.retire(profiles[0]);
    work_of(&mut scheduler, &mut grid, &[]);
    assert_eq!(profiles.map(|profile| grid.is_derived(profile)), [false, true]);
}

#[test]
fn a_new_view_gets_two_thirds_of_a_busy_budget() {
    let (mut grid, mut scheduler) = (settled(rough(256)), Scheduler::new());
    _ = grid.prepare_some(ProfileId::default(), &mut Budget::new(0));
    let profile = grid.add_profile(Profile::new().size(2)).unwrap();
    let mut alone = Budget::unlimited();
    assert!(grid.clone().derive_some(profile, &mut alone).is_ready());

    (0..20).for_each(|key| scheduler.request(key, across(256 - key)));
    scheduler.request(20, across(9).profile(profile));
    let frames = (1..).find(|_| {
        scheduler.run(&mut grid, &mut Budget::new(alone.spent() / 12));
        grid.is_derived(profile)
    });
    assert!(matches!(frames, Some(16..=20)), "{frames:?}");
}

#[test]
fn the_first_search_pays_for_memory_with_at_most_three_quarters_of_its_budget() {
    let mut grid = open_ground(256, 256);
    for (offered, for_memory) in [(50_000, 256 * 256 / 32), (400, 300)] {
        let mut scheduler = Scheduler::new();
        let [first, second] = [(); 2].map(|()| {
            let mut budget = Budget::new(offered);
            scheduler.request((), across(9));
            assert_eq!(scheduler.run(&mut grid, &mut budget).len(), 1);
            budget.spent()
        });
        assert_eq!(first - second, for_memory);
    }
}

#[test]
fn threads_are_woken_once_a_frame_and_only_for_enough_work() {
    let (mut grid, mut scheduler) = (open_ground(64, 64), Scheduler::with_lanes(2));
    let [query, a_little_cheaper] = [20, 19].map(flood);
    work_of(&mut scheduler, &mut grid, &vec![query.clone(); 200]);
    let each = work_of(&mut scheduler, &mut grid, std::slice::from_ref(&query));
    let cases = [
        (&query, 2, 50_000, 0),
        (&query, 200, 7_000, 0),
        (&query, 200, 40 * each, 1),
        (&a_little_cheaper, 400, 200 * each, 1),
    ];
    for (query, count, offered, expected) in cases {
        let mut scheduler = scheduler.clone();
        (0..count).for_each(|key| scheduler.request(key, query.clone()));
        let mut wakings = 0;
        scheduler.run_with(&mut grid, &mut Budget::new(offered), |_| wakings += 1);
        assert_eq!(wakings, expected, "{count} queries of about {each} each, within {offered}");
    }
}

#[test]
fn a_search_is_passed_once_it_has_had_four_times_the_usual_work() {
    let mut grid = settled(rough(200));
    let mut meter = Scheduler::new();
    work_of(&mut meter, &mut grid, &[flood(200)]);
    let [usual, thrice, fivefold] = [7_000, 20_000, 38_000].map(|least| {
        let mut queries = (8..200).step_by(2).map(flood);
        queries
            .find(|it| work_of(&mut meter, &mut grid, std::slice::from_ref(it)) >= least)
            .unwrap()
    });
    for (earlier, long, is_passed) in
        [(0, &thrice, true), (100, &thrice, false), (100, &fivefold, true)]
    {
        let mut scheduler = Scheduler::new();
        work_of(&mut scheduler, &mut grid, &vec![usual.clone(); earlier]);
        scheduler.request(0, long.clone());
        scheduler.request(1, across(3));
        let answers = frames_to_answer(&mut scheduler, &mut grid, 2_000, |_| {});
        assert_eq!(answers[0].1.key == 1, is_passed, "{earlier}");
    }
}
