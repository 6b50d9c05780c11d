//! A head with some tails.

/// A head, and a range of the tails whose products with it have some prefix.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Pair {
    pub head: u32,
    pub start: u32,
    pub end: u32,
    /// The first node that divides the range at the next level.
    pub node: u32,
}
