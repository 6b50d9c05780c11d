//! A run takes only the widest kernel, so the counts of the other tests never try them all.

use super::super::pass::Route;
use super::heads::{Heads, TABLE_BYTES};
use super::key_format::KeyFormat;
use super::keys::{KeyMaker, MAX_LANES, Output, Pair};
use super::levels::Levels;
use super::tails::Tails;
use super::walks::Walks;
use super::words::Words;
use super::{avx2, avx512};
use crate::engine::simd::{has_avx2, has_avx512};
use crate::job::Stop;
use crate::tests::support::from_flags;

type Kernel = unsafe fn(KeyMaker, &[Pair], &mut Output);
type Comparison = unsafe fn(KeyMaker, &[[u64; 2]], &mut [bool]);

/// The keys that a kernel makes, and the factors of wide ones.
fn made_by(kernel: Kernel, maker: KeyMaker, pairs: &[Pair]) -> (Vec<u64>, Vec<u64>) {
    let products: u32 = pairs.iter().map(|pair| pair.end - pair.start).sum();
    let (mut keys, mut factors) = (Vec::new(), vec![0; products as usize + MAX_LANES]);
    let take = &mut |more: &[u64]| keys.extend_from_slice(more);
    // SAFETY: the caller gives only kernels that the processor has.
    unsafe { kernel(maker, pairs, &mut Output { take, factors: &mut factors, count: 0 }) };
    factors.truncate(keys.len());
    (keys, factors)
}

#[test]
fn every_kernel_makes_and_compares_the_same_keys() {
    let kernels: [(bool, Kernel, Comparison); 2] = [
        (has_avx2(), avx2::make_keys, avx2::compare),
        (has_avx512(), avx512::make_keys, avx512::compare),
    ];
    let (mut rng, stop) = (fastrand::Rng::with_seed(1), Stop::new());
    for flags in [
        "--family rubiks-cube",
        "--family burnt-pancake --size 40",
        "--family burnt-pancake --size 90",
    ] {
        let walks = Walks::new(&from_flags(flags).model(true), Route::First, 3, &stop).unwrap();
        let (group, levels) = (&walks.group, Levels::new(&walks, 3, Route::First));
        let (words, search) = Words::new(group, |length, _| length <= 2, &stop).unwrap();
        let heads = Heads::build((group, &[]), &words, ([1, 2], 1), &stop).unwrap();
        let tails = Tails::build((group, &levels), (&words, &search), (2, 1), &stop).unwrap();
        let (heads, tails) = (Heads::of(&heads, group), Tails::of(&tails, &levels));
        let renames: [u8; TABLE_BYTES] = std::array::from_fn(|code| code as u8 % 2);
        for fixed in 0..=levels.levels.len() {
            let format = KeyFormat::new(group, &levels, fixed, 1 + fixed % 3);
            let maker = KeyMaker {
                heads,
                tails,
                format: &format,
                renames: format.is_renamed.then_some(&renames),
            };
            let pair = |_| {
                let start = rng.u32(..tails.len().min(300) as u32);
                let end = rng.u32(start + 1..=tails.len().min(600) as u32);
                Pair { head: rng.u32(..heads.spares.len() as u32), start, end, node: 0 }
            };
            let pairs: Vec<_> = (0..10).map(pair).collect();
            let expected =
                made_by(|maker, pairs, output| maker.make_plainly(pairs, output), maker, &pairs);
            assert!(!expected.0.is_empty());
            let factors: Vec<_> =
                expected.1.windows(2).map(|two| [two[0], two[rng.usize(..2)]]).collect();
            let mut are_equal = [(); 2].map(|()| vec![false; factors.len()]);
            maker.compare(&factors, &mut are_equal[0], false);
            for (_, kernel, comparison) in kernels.into_iter().filter(|it| it.0) {
                assert!(made_by(kernel, maker, &pairs) == expected, "{flags}, {fixed} levels");
                // SAFETY: the processor has the features.
                unsafe { comparison(maker, &factors, &mut are_equal[1]) };
                assert_eq!(are_equal[0], are_equal[1], "{flags}, {fixed} levels");
            }
        }
    }
}
