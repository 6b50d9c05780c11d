//! Making the children of 32 parents at once, for a puzzle whose labels are bytes.
//!
//! The parents are transposed: a *lane* is a parent, and each slot is a vector of its labels. A move then
//! only says which vector to read. The vectors are renamed once for each symmetry, so an image is also only a
//! choice of vectors. All lanes find their least image together.

use std::array;
use std::ops::{BitOr, Range, Shl};

use super::bytes::{LANES, Table, Vector, answer, each};
use super::general::{CHILD, PARENT};
use super::interface::ChildSink;
use super::places::Places;
use super::skips::Skips;
use crate::engine::frontier::key::{Key, SYMMETRIC};
use crate::engine::frontier::vectors::Vectors;
use crate::job::JobError;
use crate::puzzle::{Label, Mode, Model, Move, Slot};

/// About how many children are passed on at once, and the most bytes of such a batch.
const BATCH: usize = 1 << 12;
const BATCH_BYTES: usize = 1 << 18;
/// The most vectors that the parents and their images may take.
const MAX_VECTORS: usize = 1 << 14;

/// The least image so far in each lane.
struct Least {
    fields: Vec<Vector>,
    /// The lowest byte of the image's key.
    marks: Vector,
}

pub struct Lanes {
    fields: Vec<Field>,
    /// For each slot, where its labels come from.
    slots: Vec<SlotSource>,
    /// For each symmetry, its renaming of what each slot can hold, and the slot that fills each field.
    images: Vec<(Vec<Table>, Vec<Slot>)>,
    /// For each slot, which of a symmetry's tables it uses.
    table_of_slot: Vec<usize>,
    /// For each field that keys leave out: the sum of its orbit's digits, and the fields of the orbit's other
    /// places.
    implied: Vec<(u8, Range<usize>)>,
    skips: Skips,
    vectors: Vectors,
}

struct Field {
    /// How many bits of the key lie above the field, and how many bits the field has.
    above: usize,
    width: usize,
    /// For each label, its digit's part of the lowest byte that the field touches, and of the next.
    low: Table,
    high: Option<Table>,
}

enum SlotSource {
    Fixed(u8),
    /// The label for each digit of a field. The fields that keys leave out are numbered last.
    Digits(usize, Table),
}

impl Lanes {
    /// `None` if the labels do not fit a byte, or the vectors would not fit the cache.
    pub fn new(model: &Model, places: &Places, vectors: Vectors) -> Option<Self> {
        let group = model.symmetries();
        if model.label_count() > 256 || group.order() * model.slot_count() > MAX_VECTORS {
            return None;
        }
        let (pieces, start) = (&places.pieces, &model.starts()[0].labels);
        let all_fields = || places.fields.iter().chain(places.implied.iter().map(|it| &it.field));
        let source = |slot: usize| {
            let side = pieces.side(Slot(slot as u16));
            let field =
                side.and_then(|(place, _)| all_fields().enumerate().find(|it| it.1.place == place));
            side.zip(field).map_or(
                SlotSource::Fixed(start[slot].0 as u8),
                |((_, twist), (number, field))| {
                    let labels = &places.digits[field.orbit].0;
                    SlotSource::Digits(
                        number,
                        Table::new(0..labels.len(), |digit| {
                            pieces.turned(labels[digit], twist).index()
                        }),
                    )
                },
            )
        };
        let slots: Vec<_> = (0..model.slot_count()).map(source).collect();
        let mut held = indexmap::IndexSet::new();
        let table_of = |source: &SlotSource| {
            held.insert_full(match source {
                SlotSource::Fixed(label) => vec![*label],
                SlotSource::Digits(number, table) => {
                    let count =
                        all_fields().nth(*number).map_or(0, |it| places.digits[it.orbit].0.len());
                    table.entries.as_flattened()[..count].to_vec()
                }
            })
            .0
        };
        let table_of_slot = slots.iter().map(table_of).collect();
        let image = |(symmetry, sources): &(crate::puzzle::Symmetry, Vec<Slot>)| {
            let renamed = |label: usize| symmetry.label(Label(label as u16)).index();
            let table = |labels: &Vec<u8>| Table::new(labels.iter().map(|&it| it.into()), renamed);
            (held.iter().map(table).collect(), sources.clone())
        };
        let field = |own: &super::places::Field| {
            let (labels, digits) = &places.digits[own.orbit];
            let shift = (own.above + own.width).wrapping_neg() % 8;
            let part = |byte: usize| {
                let bits = |label: usize| usize::from(digits[label]) << shift >> (8 * byte);
                Table::new(labels.iter().map(|it| it.index()), bits)
            };
            let high = (shift + own.width > 8).then(|| part(1));
            Field { above: own.above, width: own.width, low: part(0), high }
        };
        Some(Self {
            fields: places.fields.iter().map(field).collect(),
            images: places.images.iter().map(image).collect(),
            implied: places.implied.iter().map(|it| (it.sum as u8, it.others.clone())).collect(),
            slots,
            table_of_slot,
            skips: Skips::new(model),
            vectors,
        })
    }

    /// Makes each parent's children. `classes` has, for each mode, the first mode of its orbit and the
    /// symmetries that lead there.
    pub fn expand<const W: usize>(
        &self,
        work: (&Model, &[(Mode, Vec<usize>)], Mode),
        parents: &[Key<W>],
        sink: &mut ChildSink<W>,
    ) -> Result<(), JobError> {
        #[cfg(target_arch = "x86_64")]
        if self.vectors.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { self.expand_with_avx2(work, parents, sink) };
        }
        let _ = self.vectors;
        let lanes_of =
            |answers: Vector| (0..LANES).map(|lane| u32::from(answers[lane] & 1) << lane).sum();
        self.expand_by(work, parents, sink, (Table::look_up, lanes_of))
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2")]
    fn expand_with_avx2<const W: usize>(
        &self,
        work: (&Model, &[(Mode, Vec<usize>)], Mode),
        parents: &[Key<W>],
        sink: &mut ChildSink<W>,
    ) -> Result<(), JobError> {
        let lanes_of = |answers: Vector| {
            std::arch::x86_64::_mm256_movemask_epi8(bytemuck::cast(answers)) as u32
        };
        self.expand_by(
            work,
            parents,
            sink,
            (|table: &Table, inputs| table.look_up_with_avx2(inputs), lanes_of),
        )
    }

    /// `lanes_of` gives a bit for each lane whose answer is yes.
    #[inline(always)]
    fn expand_by<const W: usize>(
        &self,
        (model, classes, mode): (&Model, &[(Mode, Vec<usize>)], Mode),
        parents: &[Key<W>],
        sink: &mut ChildSink<W>,
        (look_up, lanes_of): (impl Fn(&Table, Vector) -> Vector, impl Fn(Vector) -> u32),
    ) -> Result<(), JobError> {
        let (moves, slots) = (model.moves(mode), self.slots.len());
        let parents: Vec<_> = parents.iter().filter(|key| key.marks() & PARENT == 0).collect();
        let mut is_needed = vec![false; self.images.len()];
        moves
            .iter()
            .flat_map(|step| &classes[step.to.index()].1)
            .for_each(|&it| is_needed[it] = true);
        let mut labels = vec![[0; LANES]; slots * self.images.len()];
        let mut digits = vec![[0; LANES]; self.fields.len() + self.implied.len()];
        let mut least = Least { fields: vec![[0; LANES]; self.fields.len()], marks: [0; LANES] };
        let (mut sources, mut bytes) =
            (Vec::from_iter((0..slots as u16).map(Slot)), vec![[0; LANES]; 8 * W + 1]);
        let children = BATCH.min(BATCH_BYTES / size_of::<Key<W>>());
        let batch = children.div_ceil(moves.len().max(1)).next_multiple_of(LANES);
        // If a batch is one vector of parents, each move's children are passed on at once. So all moves share
        // one list.
        let mut lists = vec![Vec::new(); if batch == LANES { 1 } else { moves.len() }];
        for batch in parents.chunks(batch) {
            for (later, parents) in (0..batch.len().div_ceil(LANES)).rev().zip(batch.chunks(LANES))
            {
                for (lane, key) in parents.iter().enumerate() {
                    let own = key.0.map(u64::to_le_bytes);
                    bytes
                        .iter_mut()
                        .zip(own.as_flattened())
                        .for_each(|(bytes, &byte)| bytes[lane % LANES] = byte);
                }
                let (marks, present) = (bytes[0], u32::MAX >> (LANES - parents.len()));
                self.unpack(&bytes, &mut digits);
                self.label(&digits, &is_needed, &mut labels, &look_up);
                for (number, step) in moves.iter().enumerate() {
                    let list = number.min(lists.len() - 1);
                    let children = &mut lists[list];
                    step.changes.iter().for_each(|&(slot, source)| sources[slot.index()] = source);
                    let skip = self.skips.skipping(number);
                    let mut wanted = present
                        & lanes_of(each(marks, [skip; LANES], |marks, skip| {
                            answer(marks & skip == 0)
                        }));
                    for &(slot, label) in model.forbidden() {
                        wanted &= !lanes_of(each(
                            labels[sources[slot.index()].index()],
                            [label.0 as u8; LANES],
                            |own, label| answer(own == label),
                        ));
                    }
                    if wanted != 0 {
                        self.find_least(
                            (number, &sources, &labels),
                            &classes[step.to.index()].1,
                            &mut least,
                            |it| lanes_of(it) & wanted,
                        );
                        self.pack(&least, &mut bytes, &look_up);
                        gather(&bytes, wanted, children);
                    }
                    undo(step, &mut sources);
                    if later == 0 {
                        sink(classes[step.to.index()].0, children)?;
                        children.clear();
                    }
                }
            }
        }
        Ok(())
    }

    /// Finds the digits of all fields. `bytes` has the keys' bytes, the lowest first, and one spare vector.
    #[inline(always)]
    fn unpack(&self, bytes: &[Vector], digits: &mut [Vector]) {
        let (written, implied) = digits.split_at_mut(self.fields.len());
        for (field, digits) in self.fields.iter().zip(&mut *written) {
            let lowest = 8 * (bytes.len() - 1) - field.above - field.width;
            let (shift, mask) = (lowest % 8, u8::MAX >> (8 - field.width));
            *digits = each(bytes[lowest / 8], bytes[lowest / 8 + 1], |low, high| {
                (low >> shift | high << 1 << (7 - shift)) & mask
            });
        }
        for ((sum, others), digits) in self.implied.iter().zip(implied) {
            *digits = written[others.clone()]
                .iter()
                .fold([*sum; LANES], |left, &other| each(left, other, u8::wrapping_sub));
        }
    }

    /// Fills `labels` with the labels of all slots, followed by their renaming under each further symmetry
    /// that is needed.
    #[inline(always)]
    fn label(
        &self,
        digits: &[Vector],
        is_needed: &[bool],
        labels: &mut [Vector],
        look_up: &impl Fn(&Table, Vector) -> Vector,
    ) {
        let (own, renamed) = labels.split_at_mut(self.slots.len());
        for (source, labels) in self.slots.iter().zip(&mut *own) {
            *labels = match source {
                SlotSource::Fixed(label) => [*label; LANES],
                SlotSource::Digits(field, table) => look_up(table, digits[*field]),
            };
        }
        for (number, renamed) in
            (1..).zip(renamed.chunks_exact_mut(own.len())).filter(|it| is_needed[it.0])
        {
            for ((renamed, &labels), &table) in
                renamed.iter_mut().zip(&*own).zip(&self.table_of_slot)
            {
                *renamed = look_up(&self.images[number].0[table], labels);
            }
        }
    }

    /// The least image of each lane's child by a move, which takes each slot from `sources`.
    #[inline(always)]
    fn find_least(
        &self,
        (step, sources, labels): (usize, &[Slot], &[Vector]),
        symmetries: &[usize],
        least: &mut Least,
        wanted_lanes: impl Fn(Vector) -> u32,
    ) {
        let image = |symmetry: usize| {
            let labels = &labels[symmetry * sources.len()..];
            self.images[symmetry].1.iter().map(|slot| labels[sources[slot.index()].index()])
        };
        let marks = |symmetry| CHILD | self.skips.after(step, symmetry);
        least.fields.iter_mut().zip(image(symmetries[0])).for_each(|(least, own)| *least = own);
        least.marks = [marks(symmetries[0]); LANES];
        for &symmetry in &symmetries[1..] {
            let (mut is_less, mut is_equal) = ([0; LANES], [u8::MAX; LANES]);
            for (least, own) in least.fields.iter_mut().zip(image(symmetry)) {
                let is_less_here =
                    each(each(own, *least, |own, least| answer(own < least)), is_equal, |a, b| {
                        a & b
                    });
                is_less = each(is_less, is_less_here, |a, b| a | b);
                is_equal =
                    each(each(own, *least, |own, least| answer(own == least)), is_equal, |a, b| {
                        a & b
                    });
                *least =
                    array::from_fn(|lane| own[lane] & is_less[lane] | least[lane] & !is_less[lane]);
                if wanted_lanes(each(is_less, is_equal, |a, b| a | b)) == 0 {
                    break;
                }
            }
            // Equal images mean a symmetric position, which gets the marks of both images.
            let own = marks(symmetry);
            let joined = |lane: usize| {
                least.marks[lane] & !is_less[lane]
                    | own & is_less[lane]
                    | (own | SYMMETRIC) & is_equal[lane]
            };
            least.marks = array::from_fn(joined);
        }
    }

    /// Writes the keys' bytes to `bytes`, the lowest first. `bytes` ends with one spare vector.
    #[inline(always)]
    fn pack(
        &self,
        least: &Least,
        bytes: &mut [Vector],
        look_up: &impl Fn(&Table, Vector) -> Vector,
    ) {
        bytes.fill([0; LANES]);
        bytes[0] = least.marks;
        for (field, &labels) in self.fields.iter().zip(&least.fields) {
            let byte = (8 * (bytes.len() - 1) - field.above - field.width) / 8;
            bytes[byte] = each(bytes[byte], look_up(&field.low, labels), |a, b| a | b);
            if let Some(high) = &field.high {
                bytes[byte + 1] = each(bytes[byte + 1], look_up(high, labels), |a, b| a | b);
            }
        }
    }
}

/// Appends the keys of the `wanted` lanes.
#[inline(always)]
fn gather<const W: usize>(bytes: &[Vector], mut wanted: u32, keys: &mut Vec<Key<W>>) {
    let mut words = [[0; LANES]; W];
    for (words, bytes) in words.iter_mut().zip(bytes.as_chunks::<8>().0) {
        // Doubling the width three times takes far fewer vector instructions than one step does.
        let (mut pairs, mut halves) = ([[0u16; LANES]; 4], [[0u32; LANES]; 2]);
        join_neighbours(bytes, &mut pairs);
        join_neighbours(&pairs, &mut halves);
        join_neighbours(&halves, std::slice::from_mut(words));
    }
    keys.extend((0..wanted.count_ones()).map(|_| {
        let lane = wanted.trailing_zeros() as usize % LANES;
        wanted &= wanted - 1;
        Key(array::from_fn(|word| words[word][lane]))
    }));
}

/// Joins each pair of vectors into one vector of numbers twice as wide. The first vector of a pair gives the
/// lower halves.
#[inline(always)]
fn join_neighbours<Half: Copy, Whole>(halves: &[[Half; LANES]], wholes: &mut [[Whole; LANES]])
where
    Whole: From<Half> + Shl<usize, Output = Whole> + BitOr<Output = Whole>,
{
    for ([low, high], wholes) in halves.as_chunks().0.iter().zip(wholes) {
        for (lane, whole) in wholes.iter_mut().enumerate() {
            *whole = Whole::from(low[lane]) | Whole::from(high[lane]) << (8 * size_of::<Half>());
        }
    }
}

fn undo(step: &Move, sources: &mut [Slot]) {
    step.changes.iter().for_each(|&(slot, _)| sources[slot.index()] = slot);
}
