//! Containers that the searches and tables share.

mod frontier;
mod plane;
mod slab;

pub(crate) use frontier::Frontier;
pub(crate) use plane::{BitPlane, Plane, next_set_bit};
pub(crate) use slab::{Handle, Slab};

/// No result may depend on the order of these, which differs between 32-bit and 64-bit targets.
pub(crate) type HashMap<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
pub(crate) type HashSet<K> = hashbrown::HashSet<K, rustc_hash::FxBuildHasher>;

/// The bytes that a vector holds on the heap.
pub(crate) fn heap_bytes<T>(items: &alloc::vec::Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}
