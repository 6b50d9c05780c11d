//! The arrays of a table, whether it was just built or is mapped from a file.

use bytemuck::Pod;

use crate::store::MappedFile;

/// An array of plain numbers.
pub trait Section: Send + Sync {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod + Send + Sync> Section for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

/// How many sections a table has.
pub const SECTIONS: usize = 4;

/// The heads or the tails, which all workers share.
pub enum Table {
    Built([Box<dyn Section>; SECTIONS]),
    Mapped(MappedFile),
}

impl Table {
    pub fn sections(&self) -> [&[u8]; SECTIONS] {
        std::array::from_fn(|index| match self {
            Self::Built(sections) => sections[index].bytes(),
            Self::Mapped(file) => file.section(index),
        })
    }

    pub fn bytes(&self) -> usize {
        self.sections().iter().map(|section| section.len()).sum()
    }
}
