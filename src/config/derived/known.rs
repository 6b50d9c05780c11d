//! Who has the terms of a sequence over n.

use std::ops::Range;

use super::puzzles::Puzzles;
use super::{DerivedSequence, Member, Quantity};
use crate::config::{Family, Known, Source, TermStatus, catalogue, family_tables};

impl DerivedSequence {
    /// This sequence with the user's `own` terms. If the catalogue has the sequence too, under its A-number or by
    /// its definition, the catalogue's terms are added.
    pub fn with_terms(mut self, mut own: Known) -> Self {
        let is_this = |other: &&Self| match own.id {
            Some(id) => other.config.known.id == Some(id),
            None => {
                (other.quantity, other.depth, other.offset, &other.puzzles)
                    == (self.quantity, self.depth, self.offset, &self.puzzles)
            }
        };
        let known = catalogue::derived()
            .iter()
            .find(is_this)
            .map(|it| it.config.known.clone())
            .unwrap_or_default();
        own.sources.retain(|source| !known.sources.contains(source));
        self.config.known = known.with(&own.into_given());
        self.name = self.config.known.id.map_or(self.name, String::from);
        self
    }

    /// The terms that `member` adds, if `terms` start with all of them.
    pub(crate) fn part<'a>(&self, member: &Member, terms: &'a [u64]) -> Option<&'a [u64]> {
        if !self.has_rows() {
            return terms.get(..1);
        } else if self.quantity == Quantity::RunningSums {
            // A row ends where its sums stop growing.
            return terms.chunk_by(|a, b| a < b).next();
        }
        // A row ends where it adds up to its puzzle's positions.
        let total = member.positions().filter(|_| self.quantity != Quantity::Reachable)?;
        let sum = |length: usize| terms[..length].iter().copied().map(u128::from).sum::<u128>();
        let length = (1..=terms.len()).find(|&length| sum(length) == total)?;
        terms.get(..self.quantity.of(member, &terms[..length])?.len())
    }

    /// The indices of the terms of each of the first `members`, as far as it is known where the rows end: from the
    /// `counted` rows, from the sequence's own terms, or from the tables of others.
    pub(crate) fn places(&self, members: &[Member], counted: &[Vec<u64>]) -> Vec<Range<usize>> {
        let known = self.own_known();
        let place = |next: &mut usize, (index, member): (usize, &Member)| {
            let of_table =
                || Some(self.quantity.of(member, &vec![0; layers_of_table(member)?])?.len());
            let of_known = || self.part(member, &known.terms_from(*next)).map(<[_]>::len);
            let of_row = || counted.get(index).map(Vec::len).or_else(of_known).or_else(of_table);
            let length = if self.has_rows() { of_row()? } else { 1 };
            *next += length;
            Some(*next - length..*next)
        };
        members.iter().enumerate().scan(self.offset, place).collect()
    }

    /// The terms that stand under the sequence's name: in the OEIS, elsewhere and in `results/`.
    pub(crate) fn own_known(&self) -> Known {
        let mut known = self.config.known.clone();
        known.sources.extend(known.id.and_then(|id| catalogue::recorded(&id.to_string())));
        known
    }

    /// Who has the layers of one puzzle of a family as a row of this sequence.
    pub(in crate::config) fn row(&self, family: Family, size: usize) -> Vec<Source> {
        if !self.has_rows()
            || self.quantity == Quantity::Reachable
            || self.puzzles != Puzzles::Family(family)
        {
            return Vec::new();
        }
        let known = self.own_known();
        let Some(row) = self.place_of_row(family, size, &known) else { return Vec::new() };
        let within_row = |source: &Source| {
            let (first, end) = (source.first.max(row.start), source.end().min(row.end));
            let terms = (first..end).map_while(|n| source.term(n)).collect();
            let entry = source.entry.clone().unwrap_or_default();
            let uploader = entry.b_file_by.filter(|_| entry.data_to.is_some_and(|n| n + 1 < end));
            (first < end).then(|| Source {
                credit: uploader.unwrap_or_else(|| source.credit.clone()),
                last: Some(end - 1 - row.start),
                ..Source::new(&source.name, source.status, first - row.start, terms)
            })
        };
        let of_sums = |sums: Source| {
            let before = [0].iter().chain(&sums.terms);
            // The last sum is the total, so the next layer is empty.
            let terms = sums
                .terms
                .iter()
                .zip(before)
                .map(|(sum, before)| sum - before)
                .chain([0])
                .collect();
            (sums.terms.len() == row.len())
                .then(|| Source { terms, last: None, ..sums }.as_elsewhere())
        };
        let sources = known.sources.iter().filter_map(within_row);
        if self.quantity == Quantity::RunningSums {
            sources.filter_map(of_sums).collect()
        } else {
            sources.collect()
        }
    }

    /// The indices of one row. [`Self::places`] would ask the catalogue, which is itself asking for this row.
    fn place_of_row(&self, family: Family, size: usize, known: &Known) -> Option<Range<usize>> {
        let mut members =
            self.members().map_while(Result::ok).take_while(|member| member.n <= size);
        let place = |before: Range<usize>, member: Member| {
            let layers = || Some(vec![0; family_tables::sources(family, member.n).first()?.end()]);
            let of_table = || Some(self.quantity.of(&member, &layers()?)?.len());
            let length = self
                .part(&member, &known.terms_from(before.end))
                .map(<[_]>::len)
                .or_else(of_table)?;
            Some(before.end..before.end + length)
        };
        members.try_fold(self.offset..self.offset, place)
    }

    /// All known terms of the first `members`, some of which have been `counted`. Whoever has a puzzle's layers has
    /// that puzzle's terms too, and another sequence may have the very term.
    pub(crate) fn known(&self, members: &[Member], counted: &[Vec<u64>]) -> Known {
        let own = self.own_known();
        let published = own.sources.iter().filter(|source| source.status == TermStatus::Published);
        let at_hand = published.map(|source| source.first + source.terms.len()).max().unwrap_or(0);
        let places = members.iter().zip(self.places(members, counted));
        let of_others = |(member, place): (_, Range<usize>)| {
            self.in_other_sequences(member, place.start)
                .into_iter()
                .chain(self.implied_terms(member, place))
        };
        let mut implied = Vec::<Source>::new();
        for source in places.filter(|(_, place)| place.end > at_hand).flat_map(of_others) {
            let continues = |it: &&mut Source| {
                (&it.name, it.end()) == (&source.name, source.first)
                    && it.terms.is_empty() == source.terms.is_empty()
            };
            match implied.iter_mut().find(continues) {
                Some(earlier) => {
                    earlier.last = source.last;
                    earlier.terms.extend(source.terms);
                }
                None => implied.push(source),
            }
        }
        own.with(&Known { id: None, sources: implied })
    }

    /// The term of `member` as a(`index`), from each other sequence that takes the same quantity of that puzzle.
    fn in_other_sequences(&self, member: &Member, index: usize) -> Vec<Source> {
        let is_alike =
            |it: &&Self| it.quantity == self.quantity && it.name != self.name && !it.has_rows();
        let mut found = Vec::new();
        for other in catalogue::derived().iter().filter(is_alike).filter(|_| !self.has_rows()) {
            let Some(n) = other.n_of(member) else { continue };
            for source in
                other.config.known.sources.iter().filter(|it| (it.first..it.end()).contains(&n))
            {
                let terms = Vec::from_iter(source.term(n));
                found.push(Source {
                    first: index,
                    terms,
                    last: Some(index),
                    ..source.as_elsewhere()
                });
            }
        }
        found
    }

    /// The n at which this sequence has the puzzle and the depth of another sequence's `member`.
    fn n_of(&self, member: &Member) -> Option<usize> {
        let has_depth = |n: &usize| self.depth.map(|it| it.at(*n).ok()) == member.depth.map(Some);
        if let Puzzles::Family(family) = self.puzzles {
            return member
                .families()
                .iter()
                .find(|it| it.0 == family)
                .map(|it| it.1)
                .filter(has_depth);
        }
        let (form, indices) =
            (member.puzzle.canonical_form(), self.offset..self.config.known.first_new());
        let has_puzzle = |&n: &usize| {
            let puzzle = self.puzzles.get(n - self.offset, n).ok().flatten();
            puzzle.is_some_and(|(_, puzzle)| puzzle.canonical_form() == form)
        };
        indices.filter(has_depth).find(has_puzzle)
    }

    /// The terms at `place`, from each source that has the last layer that `member` needs.
    fn implied_terms(&self, member: &Member, place: Range<usize>) -> Vec<Source> {
        let of_puzzle = member.known();
        let layers = of_puzzle.terms();
        let lengths = [member.depth.map(|depth| depth as usize + 1), layers_of_table(member)];
        let Some(needed) =
            lengths.into_iter().flatten().min().filter(|_| !self.quantity.is_solved())
        else {
            return Vec::new();
        };
        let implied = |source: &Source| {
            let has_values = layers.len() >= needed && source.term(needed - 1).is_some();
            let values = has_values.then(|| self.quantity.of(member, &layers[..needed])).flatten();
            let terms =
                Source::new(&source.name, source.status, place.start, values.unwrap_or_default());
            Source { credit: source.credit.clone(), last: Some(place.end - 1), ..terms }
                .as_elsewhere()
        };
        let others =
            of_puzzle.sources.iter().filter(|it| it.name != self.name && it.end() >= needed);
        others.map(implied).collect()
    }
}

/// How many layers someone's complete table of `member` has.
fn layers_of_table(member: &Member) -> Option<usize> {
    let terms = member.known().terms();
    let layers = terms.iter().take_while(|&&term| term > 0).count();
    let is_whole = layers < terms.len() || layers > 0 && member.known().adds_up_to(member.total());
    let of_family = |&(family, size): &(Family, usize)| {
        family_tables::sources(family, size).first().map(Source::end)
    };
    is_whole.then_some(layers).or_else(|| member.families().iter().find_map(of_family))
}
