//! The puzzle of a GAP file: its generators, and the identical pieces that PuzzleGeometry adds.

use std::collections::HashMap;

use super::gap_syntax::{self, Base, Product, Statement, Value};
use super::{MAX_WORDS, Problem, PuzzleFile, check_length, past_limit};
use crate::notation::{Named, Vocabulary, cycles, excerpt};
use crate::puzzle::{Generator, GroupError, MAX_MOVES, MAX_PIECES, Metric, Set, inverse};

/// The puzzle of the file's list of generators, or else of all its permutations.
pub fn parse(text: &str) -> Result<PuzzleFile, Problem> {
    let mut reader = Reader::default();
    for (line, statement) in gap_syntax::parse(text)? {
        reader.take(statement).map_err(|problem| Problem::at(line, problem))?;
    }
    let Reader { mut permutations, list, identical, size, .. } = reader;
    let mut moves = list.unwrap_or_else(|| permutations.clone());
    if moves.is_empty() {
        return Err(Problem::of_file("it has no generators, such as Group((1,2,3), (1,2))"));
    }
    let size = size.max(1);
    moves.iter_mut().chain(&mut permutations).for_each(|each| each.sources.truncate(size));
    let mut set = Set::numbered("the puzzle", size, 1, 1);
    identify(&mut set, &identical.unwrap_or_default(), &moves);
    permutations.retain(|each| !moves.contains(each));
    let mut vocabulary = Vocabulary::of_moves(&[moves.clone(), permutations].concat());
    // PuzzleGeometry writes the move F as M_F or M_M_F.
    let short = |named: &Named| {
        let name = named.name.trim_start_matches("M_");
        (name != named.name && !name.is_empty())
            .then(|| Named { name: name.into(), ..named.clone() })
    };
    vocabulary.0.extend(Vec::from_iter(vocabulary.0.iter().filter_map(short)));
    Ok(PuzzleFile { sets: vec![set], vocabulary, moves, metric: Metric::Quarter })
}

/// What the statements so far define. Each permutation has [`MAX_PIECES`] places until the end.
#[derive(Default)]
struct Reader<'a> {
    /// The permutations that stand outside a list.
    permutations: Vec<Generator>,
    list: Option<Vec<Generator>>,
    /// The index in `permutations` that each name stands for, or none for the list.
    names: HashMap<&'a str, Option<usize>>,
    identical: Option<Vec<Vec<usize>>>,
    /// The largest point.
    size: usize,
    factors: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, statement: Statement<'a>) -> Result<(), String> {
        match statement {
            Statement::Identical(_) if self.identical.is_some() => {
                Err("ip is defined twice".into())
            }
            Statement::Identical(classes) => {
                self.sources(&classes).map_err(|problem| format!("in ip, {problem}"))?;
                self.identical = Some(classes);
                Ok(())
            }
            Statement::Size(Value::Product(product)) if self.is_list(&product) => Ok(()),
            Statement::Size(Value::Product(product)) => self.product(&product).map(drop),
            Statement::Size(Value::List(items)) => self.set_list(&items),
            Statement::Value(name, value) => self.assign(name, value),
        }
    }

    fn assign(&mut self, name: Option<&'a str>, value: Value) -> Result<(), String> {
        let meaning = match value {
            Value::List(items) => self.set_list(&items).map(|()| None)?,
            Value::Product(product) if self.is_list(&product) => None,
            Value::Product(_) if self.permutations.len() == MAX_MOVES => {
                return Err(GroupError::TooManyMoves.to_string());
            }
            Value::Product(product) => {
                let name =
                    name.map_or_else(|| self.new_name(self.permutations.len()), String::from);
                let sources = self.product(&product)?;
                self.permutations.push(Generator { name, sources });
                Some(self.permutations.len() - 1)
            }
        };
        let Some(name) = name else { return Ok(()) };
        check_length(name)?;
        match self.names.insert(name, meaning) {
            Some(_) => Err(format!("{name} is defined twice")),
            None => Ok(()),
        }
    }

    /// A name for the generator with this index, which no variable has.
    fn new_name(&self, index: usize) -> String {
        let mut name = format!("g{}", index + 1);
        while self.names.contains_key(name.as_str()) {
            name += "_";
        }
        name
    }

    /// What a product stands for, if the product is a single name.
    fn meaning(&self, product: &Product) -> Option<Option<usize>> {
        let [(Base::Name(name), 1)] = product[..] else { return None };
        self.names.get(name).copied()
    }

    fn is_list(&self, product: &Product) -> bool {
        self.meaning(product) == Some(None)
    }

    fn set_list(&mut self, items: &[Product]) -> Result<(), String> {
        if matches!(items, [only] if self.is_list(only)) {
            return Ok(());
        } else if items.len() > MAX_MOVES {
            return Err(GroupError::TooManyMoves.to_string());
        }
        let mut list = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let name = match self.meaning(item).flatten() {
                Some(named) => self.permutations[named].name.clone(),
                None => self.new_name(index),
            };
            list.push(Generator { name, sources: self.product(item)? });
        }
        match self.list.replace(list) {
            Some(earlier) if Some(&earlier) != self.list.as_ref() => {
                Err("this is a second list of generators; keep only the one to count".into())
            }
            _ => Ok(()),
        }
    }

    fn product(&mut self, product: &Product) -> Result<Vec<u16>, String> {
        self.factors += product.len();
        if self.factors > MAX_WORDS {
            return Err(past_limit(MAX_WORDS, "permutations in products"));
        }
        let mut all = Generator::identity("", MAX_PIECES);
        for (base, exponent) in product {
            let sources = match base {
                // In GAP a cycle says where each piece goes, and a product runs from the left.
                Base::Cycles(cycles) => inverse(&self.sources(cycles)?),
                Base::Name(name) => match self.names.get(name) {
                    Some(Some(index)) => self.permutations[*index].sources.clone(),
                    _ => Err(format!("no permutation above is named {:?}", excerpt(name)))?,
                },
            };
            all = all.then(&Generator { name: String::new(), sources }.power(*exponent));
        }
        Ok(all.sources)
    }

    fn sources(&mut self, cycles: &cycles::Cycles) -> Result<Vec<u16>, String> {
        self.size = cycles.iter().flatten().copied().fold(self.size, usize::max);
        cycles::sources(cycles, 1, MAX_PIECES).map_err(|point| match point {
            0 => "there is no point 0, since GAP counts from 1".into(),
            1..=MAX_PIECES => format!("the point {point} comes twice"),
            _ => format!("the point {point} is past the limit of {MAX_PIECES}"),
        })
    }
}

/// Gives the points of each class one name. PuzzleGeometry lists only the first sticker of a piece,
/// so the unlisted points after it are identical too, in order, if the moves keep them with it.
fn identify(set: &mut Set, classes: &[Vec<usize>], moves: &[Generator]) {
    let size = set.start.len();
    let mut is_listed = vec![false; size];
    classes.iter().flatten().for_each(|point| is_listed[point - 1] = true);
    let piece_of = |slot: usize| (0..=slot).rfind(|&first| is_listed[first]);
    let pieces = Vec::from_iter((0..size).map(piece_of));
    let stays_whole = |slot: usize| {
        let source = |each: &Generator, slot: usize| pieces[usize::from(each.sources[slot])];
        pieces[slot]
            .is_some_and(|first| moves.iter().all(|it| source(it, slot) == source(it, first)))
    };
    let has_stickers = (0..size).all(stays_whole);
    let sides = |point: &usize| pieces.iter().filter(|&&piece| piece == Some(point - 1)).count();
    for class in classes {
        let Some(first) = class.iter().min() else { continue };
        let sides = class.iter().map(sides).min().filter(|_| has_stickers).unwrap_or(1);
        for (point, side) in class.iter().flat_map(|point| (0..sides).map(move |it| (point, it))) {
            set.start[point - 1 + side].name = (first + side).to_string();
        }
    }
}
