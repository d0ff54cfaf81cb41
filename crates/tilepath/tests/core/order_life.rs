//! The state machine of an order, over every state and input.

use tilepath::internal::order::{Effect::*, Input::*, Reason::*, State::*, *};

const STATES: [State; 10] = [
    Idle,
    WaitingForMap,
    Planning,
    Following,
    Replanning,
    HandedOver,
    HandedOverStale,
    Waiting,
    Retrying,
    Standing,
];
const VOIDING: [Reason; 4] = [OffCourse, PathLost, MoverChanged, LinkClosed];
const MILD: [Reason; 6] = [PathChanged, TargetMoved, UnitsMoved, WayOpened, Asked, MapGrew];

fn inputs() -> impl Iterator<Item = Input> {
    let plain = [
        Ordered,
        Cancelled,
        MapMissing,
        MapCame,
        RouteFound,
        SearchFailed,
        Rerouted,
        LinkReached,
        LinkLeft,
        EndReached,
        Stuck,
        NoWayYet,
        HeldUp,
        WaitedTooLong,
        CaughtUp,
        WaypointReached,
    ];
    plain.into_iter().chain(VOIDING.into_iter().chain(MILD).chain([SearchOutdated]).map(Replan))
}

#[test]
fn effects_keep_the_path_and_the_search_in_step_with_the_state() {
    for (before, input) in
        STATES.into_iter().flat_map(|state| inputs().map(move |input| (state, input)))
    {
        let (after, effects) = before.after(input);
        let has = |effect| effects.contains(&effect);
        let case = format!("{before:?} on {input:?}");
        assert_eq!(
            after.has_path(),
            has(AttachPath) || before.has_path() && !has(DropPath),
            "{case}"
        );
        let was_answered = input == RouteFound && has(AttachPath);
        let still_searches = before.wants_route() && !has(CancelSearch) && !was_answered;
        // One that waits for its map asks again on every frame.
        assert_eq!(
            after.wants_route(),
            has(Search) || still_searches || after == WaitingForMap,
            "{case}"
        );
        let ends = before != Idle && after == Idle;
        assert_eq!(has(Finish), ends && input != Cancelled, "{case}");
        assert_eq!(has(HandOver), after.is_handed_over() && !before.is_handed_over(), "{case}");
    }
}

fn run(inputs: &[Input]) -> State {
    inputs.iter().fold(Idle, |state, &input| state.after(input).0)
}

#[test]
fn each_way_through_an_order_leads_where_it_should() {
    let cases: [(&[Input], State); 27] = [
        (&[Ordered, RouteFound, LinkReached], HandedOver),
        (&[Ordered, RouteFound, Replan(PathChanged), LinkReached], HandedOverStale),
        (&[Ordered, NoWayYet, Replan(SearchOutdated), RouteFound], Waiting),
        (&[Ordered, NoWayYet, Replan(WayOpened), Replan(OffCourse)], Retrying),
        (&[Ordered, NoWayYet, Replan(WayOpened), RouteFound], Following),
        (&[Ordered, NoWayYet, Replan(WayOpened), MapMissing], WaitingForMap),
        (&[Ordered, NoWayYet, Replan(Asked), WaitedTooLong], Idle),
        (&[Ordered, RouteFound, WaitedTooLong, NoWayYet], Following),
        (&[Ordered, RouteFound, HeldUp], Waiting),
        (&[Ordered, RouteFound, CaughtUp, Replan(SearchOutdated)], Standing),
        (&[Ordered, RouteFound, CaughtUp, Replan(TargetMoved)], Planning),
        (&[Ordered, RouteFound, WaypointReached, HeldUp, CaughtUp], Replanning),
        (&[Ordered, WaypointReached], Planning),
        (&[Ordered, MapMissing], WaitingForMap),
        (&[Ordered, MapMissing, MapCame], Planning),
        (&[Ordered, MapMissing, SearchFailed], Idle),
        (&[Ordered, MapMissing, Replan(MoverChanged)], WaitingForMap),
        (&[Ordered, EndReached], Planning),
        (&[Ordered, RouteFound, EndReached], Idle),
        (&[Ordered, RouteFound, Stuck], Idle),
        (&[Ordered, RouteFound, Cancelled], Idle),
        (&[Ordered, RouteFound, SearchFailed], Following),
        (&[Ordered, RouteFound, Replan(SearchOutdated)], Following),
        (&[Ordered, RouteFound, Replan(TargetMoved), EndReached, Stuck, Rerouted], Replanning),
        (&[Ordered, RouteFound, LinkReached, LinkLeft], Following),
        (&[Ordered, RouteFound, LinkReached, Replan(PathChanged), LinkLeft], Replanning),
        (&[Ordered, RouteFound, Replan(PathChanged), LinkReached, LinkLeft], Replanning),
    ];
    for (inputs, state) in cases {
        assert_eq!(run(inputs), state, "{inputs:?}");
    }
    assert_eq!(Following.after(Rerouted), (Following, &[AttachPath][..]));
}

#[test]
fn only_an_order_stirs_an_idle_agent() {
    for input in inputs().filter(|&input| input != Ordered) {
        assert_eq!(Idle.after(input), (Idle, &[][..]), "{input:?}");
    }
}

#[test]
fn only_a_path_that_is_unsafe_is_dropped_to_plan_again() {
    for reason in VOIDING {
        assert_eq!(Following.after(Replan(reason)), (Planning, &[DropPath, Search][..]));
    }
    for reason in MILD {
        assert_eq!(Following.after(Replan(reason)), (Replanning, &[Search][..]));
        assert_eq!(Planning.after(Replan(reason)), (Planning, &[Search][..]));
    }
}
