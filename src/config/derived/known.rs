//! Who has the terms of a sequence over n.

use std::ops::Range;

use super::puzzles::Puzzles;
use super::{DerivedSequence, Member, Quantity};
use crate::config::{Family, Known, Source, TermStatus, catalogue, family_tables};

impl DerivedSequence {
    /// This sequence with the user's `own` terms. If the catalogue has the sequence too, under its A-number or by
    /// its definition, the catalogue's terms are added.
    pub fn with_terms(mut self, mut own: Known) -> Self {
        let mut known = Known::default();
        for other in catalogue::derived() {
            let is_alike = (other.quantity, other.depth, &other.puzzles)
                == (self.quantity, self.depth, &self.puzzles);
            let is_indexed_by_n = self.is_of_family() && !self.has_rows();
            if own.id == other.config.known.id
                || is_alike && other.offset == self.offset && own.id.is_none()
            {
                own.sources.retain(|source| !other.config.known.sources.contains(source));
                known = other.config.known.clone().with(&known);
            } else if is_alike && (is_indexed_by_n || other.offset == self.offset) {
                known.sources.extend(other.config.known.sources.iter().map(Source::as_elsewhere));
            }
        }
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

    /// The indices of the terms of each of the first `members`, as far as `known` or the tables of others
    /// show where the rows end.
    pub(crate) fn places(&self, members: &[Member], known: &Known) -> Vec<Range<usize>> {
        let place = |next: &mut usize, member| {
            let of_table =
                || Some(self.quantity.of(member, &vec![0; self.layers_of_table(member)?])?.len());
            let of_known = || self.part(member, &known.terms_from(*next)).map(<[_]>::len);
            let length = if self.has_rows() { of_known().or_else(of_table)? } else { 1 };
            *next += length;
            Some(*next - length..*next)
        };
        members.iter().scan(self.offset, place).collect()
    }

    /// How many layers someone's complete table of `member` has.
    fn layers_of_table(&self, member: &Member) -> Option<usize> {
        let known = member.known();
        let of_family = || match self.puzzles {
            Puzzles::Family(family) => {
                family_tables::sources(family, member.n).first().map(Source::end)
            }
            _ => None,
        };
        (!known.sources.is_empty() && known.adds_up_to(member.total()))
            .then(|| known.terms().len())
            .or_else(of_family)
    }

    /// The terms that stand under the sequence's name: in the OEIS, elsewhere and in `results/`.
    pub(crate) fn own_known(&self) -> Known {
        let mut known = self.config.known.clone();
        known.sources.extend(known.id.and_then(|id| catalogue::recorded(&id.to_string())));
        known
    }

    /// Who has the layers of one puzzle of a family as a row of this sequence.
    pub(in crate::config) fn row(&self, family: Family, size: usize) -> Vec<Source> {
        let has_layers = matches!(self.quantity, Quantity::Layers | Quantity::PaddedLayers);
        if !has_layers || !self.has_rows() || self.puzzles != Puzzles::Family(family) {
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
        known.sources.iter().filter_map(within_row).collect()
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

    /// All known terms of the first `members`. Whoever has a puzzle's layers has that puzzle's terms too.
    pub(crate) fn known(&self, members: &[Member]) -> Known {
        let own = self.own_known();
        let published = own.sources.iter().filter(|source| source.status == TermStatus::Published);
        let at_hand = published.map(|source| source.first + source.terms.len()).max().unwrap_or(0);
        let places = members.iter().zip(self.places(members, &own));
        let unpublished =
            places.filter(|(_, place)| !self.quantity.is_solved() && place.end > at_hand);
        let mut implied = Vec::<Source>::new();
        for source in unpublished.flat_map(|(member, place)| self.implied_terms(member, place)) {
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

    /// The terms at `place`, from each source that has the last layer that `member` needs.
    fn implied_terms(&self, member: &Member, place: Range<usize>) -> Vec<Source> {
        let of_puzzle = member.known();
        let layers = of_puzzle.terms();
        let lengths = [member.depth.map(|depth| depth as usize + 1), self.layers_of_table(member)];
        let Some(needed) = lengths.into_iter().flatten().min() else { return Vec::new() };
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
