use bevy::prelude::*;

use crate::{
    agent::{Glide, Member, Parents, Walker},
    changes::list_changed,
    grids::NavGrids,
    map::OnFloor,
};

/// The walkers that need a full look this frame.
#[derive(Resource, Debug, Default)]
pub(super) struct Due(pub Vec<Entity>);

/// A step with less than this many seconds to go after the frame gets a full look, which may end it.
const NEARLY_THERE: f32 = 1e-4;

/// Carries on every step that goes on as it did, and lists the other walkers.
pub(super) fn glide(
    time: Res<Time>,
    grids: Res<NavGrids>,
    parents: Res<Parents>,
    mut due: ResMut<Due>,
    settings: Query<(Entity, Ref<Walker>)>,
    floors: Query<(Entity, Ref<OnFloor>), With<Walker>>,
    mut walkers: Query<(Entity, &mut Transform, &mut Glide), (With<Walker>, Without<Member>)>,
) {
    list_changed(&settings, &mut due.0);
    list_changed(&floors, &mut due.0);
    for entity in due.0.drain(..) {
        walkers.get_mut(entity).into_iter().for_each(|(.., mut glide)| glide.wake());
    }
    let (seconds, due) = (time.delta_secs(), &mut due.0);
    let least_left =
        if grids.were_moved || parents.have_moved { f32::INFINITY } else { seconds + NEARLY_THERE };
    walkers.iter_mut().for_each(|(entity, mut transform, mut glide)| {
        let glide = glide.bypass_change_detection();
        if glide.left == f32::INFINITY {
            return;
        }
        if glide.left > least_left && glide.across(transform.translation) == glide.position() {
            glide.left -= seconds;
            transform.translation = glide.placed(transform.translation);
        } else {
            due.push(entity);
        }
    });
}
