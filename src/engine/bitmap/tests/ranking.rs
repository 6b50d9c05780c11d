//! Rank and unrank.

use crate::puzzle::{Metric, Position, Puzzle, Ranking, rank_permutation, unrank_permutation};
use fastrand::Rng;

use crate::engine::tests::support::{puzzle, random_puzzle};

#[test]
fn permutations_are_ranked_in_dictionary_order() {
    let orders: Vec<_> = (0..).map_while(|rank| unrank_permutation(6, rank)).collect();
    assert_eq!(orders.len(), 720);
    assert!(orders.is_sorted_by(|a, b| a < b));
    assert!(orders.iter().map(|order| rank_permutation(order)).eq(0..720));
    let reversed: Vec<_> = (0..34).rev().collect();
    let last = (1..=34).product::<u128>() - 1;
    assert_eq!((rank_permutation(&reversed), unrank_permutation(34, last)), (last, Some(reversed)));
}

#[test]
fn ranks_and_positions_round_trip_on_any_box() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..300 {
        let puzzle = random_puzzle(&mut rng, 1..=34, Metric::Single);
        let grid = puzzle.grid().unwrap();
        let ranking = Ranking::new(&grid).unwrap();
        assert!(puzzle.known_total().is_none_or(|total| total == ranking.count()), "{puzzle}");
        assert_eq!(ranking.unrank(ranking.count()), None);
        for rank in [0, rng.u128(..ranking.count()), ranking.count() - 1] {
            assert_eq!(ranking.rank(&ranking.unrank(rank).unwrap()), Some(rank), "{puzzle}");
        }
        let mut position = Position::ordered(grid.cell_count(), grid.start());
        for _ in 0..40 {
            let rank = ranking.rank(&position).unwrap();
            assert_eq!(ranking.unrank(rank).as_ref(), Some(&position), "{puzzle}");
            rng.choice(grid.neighbours(position.blank())).map(|&cell| position.slide(cell));
        }
    }
}

#[test]
fn positions_that_cannot_be_reached_have_no_rank() {
    let grid = puzzle("3x3", "0,0", &["2,2"], Metric::Single).grid().unwrap();
    let (ranking, start) = (Ranking::new(&grid).unwrap(), Position::ordered(9, grid.start()));
    for swaps in [&[(1, 2)][..], &[(1, 2), (7, 8)], &[(0, 8)]] {
        let mut tiles = start.tiles().to_vec();
        swaps.iter().for_each(|&(a, b)| tiles.swap(a, b));
        assert_eq!(ranking.rank(&Position::new(tiles).unwrap()), None, "{swaps:?}");
    }
    assert_eq!(ranking.rank(&Position::ordered(8, grid.start())), None);
    assert!(Ranking::new(&"5x7".parse::<Puzzle>().unwrap().grid().unwrap()).is_none());
}
