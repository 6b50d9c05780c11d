//! A run takes only the widest vectors, so the counts of the other tests never try them all.

use super::super::pass::{Method, Pass, Route};
use super::avx2::Avx2;
use super::avx512::Avx512;
use super::compare::Compare;
use super::heads::{Heads, TABLE_BYTES};
use super::kernel::Kernel;
use super::key_format::{Digits, KeyFormat};
use super::keys::{KeyMaker, MakeKeys, Output};
use super::lanes::{Lanes, MAX_LANES, Plain};
use super::levels::Levels;
use super::pair::Pair;
use super::search::least_words;
use super::sieve::Tag;
use super::tails::Tails;
use super::walks::Walks;
use crate::engine::tests::support::from_flags;
use crate::job::Stop;

/// Runs a kernel on plain words, and on each width of vector that the processor has. All must give one result.
fn on_every_width<K>(kernel: K, what: &str) -> K::Output
where
    K: Kernel<Output: PartialEq> + Copy,
{
    let expected = kernel.run(Plain);
    let results = [
        Avx2::new().map(|lanes| lanes.run(kernel)),
        Avx512::<64>::new().filter(|_| kernel.has_small_tables()).map(|lanes| lanes.run(kernel)),
        Avx512::<TABLE_BYTES>::new().map(|lanes| lanes.run(kernel)),
    ];
    assert!(results.iter().flatten().all(|result| *result == expected), "{what}");
    expected
}

/// Gives the keys of some pairs, the factors of wide ones, and which of those equal their neighbours.
#[derive(Clone, Copy)]
struct MakeAndCompare<'a>(KeyMaker<'a>, &'a [Pair]);

impl Kernel for MakeAndCompare<'_> {
    type Output = (Vec<u64>, Vec<u64>, Vec<bool>);

    #[inline(always)]
    fn run<const N: usize>(self, lanes: impl Lanes<N>) -> Self::Output {
        let Self(maker, pairs) = self;
        let products: u32 = pairs.iter().map(|pair| pair.end - pair.start).sum();
        let (mut keys, mut factors) = (Vec::new(), vec![0; products as usize + MAX_LANES]);
        let take = &mut |more: &[u64]| keys.extend_from_slice(more);
        MakeKeys(maker, pairs, &mut Output { take, factors: &mut factors, count: 0 }).run(lanes);
        factors.truncate(keys.len());
        let compared: Vec<_> =
            factors.windows(2).map(|two| [two[0], two[two[0] as usize % 2]]).collect();
        let mut are_equal = vec![false; compared.len()];
        Compare(maker, &compared, &mut are_equal).run(lanes);
        (keys, factors, are_equal)
    }

    fn has_small_tables(&self) -> bool {
        self.0.format.has_small_tables()
    }
}

#[derive(Clone, Copy)]
struct Differ([u64; MAX_LANES], [u64; MAX_LANES]);

impl Kernel for Differ {
    type Output = u32;

    #[inline(always)]
    fn run<const N: usize>(self, lanes: impl Lanes<N>) -> u32 {
        let vectors = self.0.as_chunks().0.iter().zip(self.1.as_chunks().0);
        vectors.rfold(0, |bits, (&first, &second)| bits << N | lanes.differ(first, second))
    }
}

#[test]
fn every_width_finds_the_words_that_differ() {
    for bits in 0..=u8::MAX {
        let other = std::array::from_fn(|lane| u64::from(bits >> lane & 1) << (9 * lane));
        assert_eq!(on_every_width(Differ([0; _], other), "differ"), u32::from(bits));
    }
}

#[test]
fn every_width_makes_and_compares_the_same_keys() {
    let (mut rng, stop) = (fastrand::Rng::with_seed(1), Stop::new());
    let (mut has_scores, mut has_overlaid) = (false, false);
    for flags in [
        "--family rubiks-cube",
        "--family reversals --size 16",
        "--family burnt-pancake --size 40",
        "--family burnt-pancake --size 90",
    ] {
        let walks = Walks::new(&from_flags(flags).model(true), Route::First, 3, &stop).unwrap();
        let pass = Pass { depth: 3, method: Method::default() };
        let (group, levels) = (&walks.group, Levels::new(&walks, pass, Route::First));
        let (words, search) = least_words(group, |length, _| length <= 2, &stop).unwrap();
        let heads = Heads::build((group, &levels), &words, ([1, 2], 1), &stop).unwrap();
        let tails = Tails::build((group, &levels), (&words, &search), (2, 1), &stop).unwrap();
        let (heads, tails) = (Heads::of(&heads, group), Tails::of(&tails, &levels));
        let renames: [u8; TABLE_BYTES] = std::array::from_fn(|code| code as u8 % 2);
        let scored = levels.scores.as_ref().map(|scores| Tag::HigherInverse(scores, 30));
        let tags: Vec<_> = [Tag::None, Tag::Spare(2)].into_iter().chain(scored).collect();
        has_scores |= scored.is_some();
        for fixed in 0..=levels.levels.len() {
            let format = KeyFormat::new(group, &levels, fixed, 3);
            has_overlaid |= format.digits == Digits::Overlaid;
            let (renames, tag) = (format.is_renamed.then_some(&renames), tags[fixed % tags.len()]);
            let pair = |_| {
                let start = rng.u32(..tails.len().min(300) as u32);
                let end = rng.u32(start + 1..=tails.len().min(1200) as u32);
                Pair { head: rng.u32(..heads.spares.len() as u32), start, end, node: 0 }
            };
            let pairs: Vec<_> = (0..10).map(pair).collect();
            let maker = KeyMaker { heads, tails, format: &format, renames, tag };
            let made =
                on_every_width(MakeAndCompare(maker, &pairs), &format!("{flags}, {fixed} levels"));
            assert!(!made.0.is_empty());
        }
    }
    assert!(has_scores && has_overlaid);
}
