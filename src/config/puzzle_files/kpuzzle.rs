//! The KPuzzle definitions of cubing.js, with the field names of all its versions.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::derived::{Derived, Meaning};
use super::draft::{Draft, repeated};
use super::{Problem, PuzzleFile};
use crate::notation::excerpt;
use crate::puzzle::{Generator, Piece, Set};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a KPuzzle definition")]
struct Definition {
    orbits: Entries<Orbit>,
    #[serde(alias = "startStateData", alias = "startPieces")]
    default_pattern: Entries<Pattern>,
    moves: Entries<Move>,
    #[serde(alias = "experimentalDerivedMoves")]
    derived_moves: Option<Entries<String>>,
    #[serde(default, rename = "name")]
    _name: IgnoredAny,
    #[serde(default, rename = "svg")]
    _svg: IgnoredAny,
    #[serde(default, rename = "$schema")]
    _schema: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an orbit")]
struct Orbit {
    orbit_name: Option<String>,
    num_pieces: usize,
    #[serde(alias = "orientations")]
    num_orientations: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "the pieces of an orbit")]
struct Pattern {
    #[serde(alias = "permutation")]
    pieces: Row,
    orientation: Row,
    orientation_mod: Row,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "what a move does to an orbit")]
struct Transformation {
    permutation: Row,
    #[serde(alias = "orientation")]
    orientation_delta: Row,
}

/// What a move does to each orbit that it changes.
type Move = Entries<Transformation>;

/// An object's entries, in order and with any repeats; or a list's, whose keys are empty.
struct Entries<T>(Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with an entry for each name")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries<T>, A::Error> {
        Result::from_iter(std::iter::from_fn(|| map.next_entry().transpose())).map(Entries)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Entries<T>, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        Result::from_iter(items.map(|item| Ok((String::new(), item?)))).map(Entries)
    }
}

/// The puzzle in a KPuzzle definition. Its pieces count from 0, as the file has them.
pub fn parse(text: &str) -> Result<PuzzleFile, Problem> {
    let definition: Definition = serde_json::from_str(text)
        .map_err(|error| format!("not a valid KPuzzle definition: {error}"))?;
    let mut draft = Draft::default();
    for (key, orbit) in definition.orbits.0 {
        let sizes = [orbit.num_pieces, orbit.num_orientations];
        draft.add_set(&orbit.orbit_name.unwrap_or(key), sizes, 0)?;
    }
    let in_start = |problem| format!("in the default pattern, {problem}");
    for (set, pattern) in by_set(&draft, definition.default_pattern).map_err(in_start)? {
        draft.sets[set].start = start(&draft.sets[set], pattern).map_err(in_start)?;
    }
    for (name, orbits) in definition.moves.0 {
        let generator = generator(&draft, &name, orbits)
            .map_err(|problem| format!("in the move {}, {problem}", excerpt(&name)))?;
        draft.add_move(generator)?;
    }
    for (name, moves) in definition.derived_moves.into_iter().flat_map(|all| all.0) {
        draft.add_derived(Derived { line: None, name, meaning: Meaning::Sequence(moves) })?;
    }
    draft.finish()
}

/// Each entry with the index of the set that it names.
fn by_set<T>(draft: &Draft, entries: Entries<T>) -> Result<Vec<(usize, T)>, String> {
    let mut all = Vec::new();
    for (name, entry) in entries.0 {
        let set = draft.set(&name)?;
        if all.iter().any(|(other, _)| *other == set) {
            return Err(format!("the set {name} comes twice"));
        }
        all.push((set, entry));
    }
    Ok(all)
}

/// A number for each piece of a set, unless the file leaves the field out.
type Row = Option<Vec<usize>>;

/// The numbers of a `row`, each below `limit`. A missing row is all zeros.
fn row(set: &Set, field: &str, row: Row, limit: usize) -> Result<Vec<usize>, String> {
    let (name, size) = (&set.name, set.start.len());
    let row = row.unwrap_or_else(|| vec![0; size]);
    match row.iter().find(|&&number| number >= limit) {
        _ if row.len() != size => {
            Err(format!("{field} has {} numbers, but the set {name} has {size} pieces", row.len()))
        }
        Some(number) => Err(format!("{field} of {name} has {number}, which is not below {limit}")),
        None => Ok(row),
    }
}

fn or_in_order(pieces: Row, set: &Set) -> Row {
    pieces.or_else(|| Some((0..set.start.len()).collect()))
}

fn start(set: &Set, pattern: Pattern) -> Result<Vec<Piece>, String> {
    let sides = set.orientations;
    let pieces = row(set, "pieces", or_in_order(pattern.pieces, set), usize::MAX)?;
    let twists = row(set, "orientation", pattern.orientation, sides)?;
    let moduli = row(set, "orientationMod", pattern.orientation_mod, sides + 1)?;
    let piece = |place: usize| {
        let twist = match moduli[place] {
            modulus if modulus == 0 || modulus == sides => Some(twists[place]),
            1 => None,
            modulus => Err(format!(
                "an orientationMod of {modulus} is not supported: an orientation of {} matters in full (0) or not at all (1)",
                set.name
            ))?,
        };
        Ok(Piece { name: pieces[place].to_string(), twist })
    };
    (0..pieces.len()).map(piece).collect()
}

fn generator(draft: &Draft, name: &str, orbits: Move) -> Result<Generator, String> {
    let mut generator = Generator::identity(name, draft.slot_count());
    for (index, Transformation { permutation, orientation_delta }) in by_set(draft, orbits)? {
        let set = &draft.sets[index];
        let sources = row(set, "permutation", or_in_order(permutation, set), set.start.len())?;
        let twists = row(set, "orientationDelta", orientation_delta, set.orientations)?;
        if let Some(piece) = repeated(&sources) {
            return Err(format!("the permutation of {} has {piece} twice", set.name));
        }
        draft.permute(&mut generator, index, &Vec::from_iter(sources.into_iter().zip(twists)));
    }
    Ok(generator)
}
