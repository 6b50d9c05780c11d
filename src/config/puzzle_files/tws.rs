//! The puzzle files of twsearch, and those of ksolve, which twsearch's grew out of.
//!
//! A file declares sets of pieces, a start, and moves. The last two are *blocks*: for some of the
//! sets a name, a line of pieces and perhaps a line of orientations, and then `End`.

use super::derived::{Derived, Meaning};
use super::draft::{Draft, MAX_ORIENTATIONS, repeated};
use super::statements::{self, Line, Statement};
use super::{Problem, PuzzleFile, PuzzleFormat, Result};
use crate::notation::{did_you_mean, excerpt};
use crate::puzzle::{Generator, GroupError, MAX_PIECES, Piece, Set};

const LINES: [&str; 5] = ["Name", "Set", "MoveAlias", "MoveSequence", "Illegal"];
const BLOCKS: [&str; 4] = ["Solved", "StartState", "Move", "MoveTransformation"];
/// The blocks that only guide ksolve's search, and so change no count.
const HINTS: [&str; 5] =
    ["PruningTables", "ForbiddenPairs", "ForbiddenGroups", "ParallelMoves", "Multiplicators"];
/// The blocks of ksolve that can change a count, and why each is refused.
const REFUSED: [(&str, &str); 3] = [
    (
        "Ignore",
        "it leaves open which pieces matter. Remove it to count every position; in Solved, equal numbers are identical pieces, and ? is an orientation that does not matter",
    ),
    ("Block", "it bandages pieces, so that a move depends on the position"),
    ("MoveLimits", "it limits how often a move is made. Remove it, and choose moves with --moves"),
];
/// How many numbers a start may name its pieces by.
const LABELS: usize = u16::MAX as usize;

/// The puzzle in a file of twsearch or of ksolve.
pub fn parse(text: &str, format: PuzzleFormat) -> Result<PuzzleFile> {
    let is_ksolve = format == PuzzleFormat::Ksolve;
    let opens_block =
        |word: &str| find(BLOCKS, word).is_some() || is_ksolve && find(HINTS, word).is_some();
    let mut reader = Reader { draft: Draft::default(), has_start: false, is_ksolve };
    statements::read(text, opens_block, |statement| reader.take(&statement))?;
    let file = reader.draft.finish()?;
    if !reader.has_start {
        return Err(Problem::of_file("it has no Solved or StartState block"));
    }
    Ok(file)
}

fn find<'a>(commands: impl IntoIterator<Item = &'a str>, word: &str) -> Option<&'a str> {
    commands.into_iter().find(|known| known.eq_ignore_ascii_case(word))
}

struct Reader {
    draft: Draft,
    has_start: bool,
    is_ksolve: bool,
}

/// What a block says of one set.
struct Chunk {
    line: usize,
    set: usize,
    /// The pieces, counted from 0.
    pieces: Vec<usize>,
    twists: Vec<Option<usize>>,
}

impl Reader {
    fn commands(&self) -> impl Iterator<Item = &'static str> {
        let of_ksolve = HINTS.into_iter().chain(REFUSED.map(|(name, _)| name));
        LINES.into_iter().chain(BLOCKS).chain(of_ksolve.filter(|_| self.is_ksolve))
    }

    fn take(&mut self, statement: &Statement) -> Result<()> {
        let Line { number: line, words } = &statement.head;
        let here = |problem: String| Problem::at(*line, problem);
        let Some(command) = find(self.commands(), words[0]) else {
            let kind = if self.is_ksolve { "ksolve" } else { ".tws" };
            let (word, hint) = (excerpt(words[0]), did_you_mean(words[0], self.commands()));
            return Err(here(format!("{word:?} is not a command of a {kind} file; {hint}")));
        };
        if let Some((_, why)) = REFUSED.iter().find(|(name, _)| *name == command) {
            return Err(here(format!("{command} is not supported: {why}")));
        }
        let first = usize::from(matches!(command, "Solved" | "Move"));
        let derived =
            |name: &str, meaning| Derived { line: Some(*line), name: name.into(), meaning };
        match (command, &words[1..], self.has_start) {
            ("Name", [_, ..], _) => Ok(()),
            ("Name", [], _) if self.is_ksolve => Ok(()),
            (_, [], _) if HINTS.contains(&command) => self.pass_over(statement),
            ("Set", [name, pieces, sides], false) if !self.draft.has_moves() => {
                self.add_set(name, pieces, sides).map_err(here)
            }
            ("Solved" | "StartState", [], false) if !self.draft.sets.is_empty() => {
                self.has_start = true;
                self.block(statement, first, true)?.into_iter().for_each(|it| self.set_start(it));
                Ok(())
            }
            ("Move" | "MoveTransformation", [name], _) if self.has_start || self.is_ksolve => {
                let chunks = self.block(statement, first, false)?;
                let generator = self.generator(name, chunks, command == "Move")?;
                self.draft.add_move(generator).map_err(here)
            }
            ("MoveAlias", [alias, name], true) => {
                let meaning = Meaning::Alias(name.to_string());
                self.draft.add_derived(derived(alias, meaning)).map_err(here)
            }
            ("MoveSequence", [name, moves @ ..], _) if !moves.is_empty() => {
                let meaning = Meaning::Words(moves.iter().map(ToString::to_string).collect());
                self.draft.add_derived(derived(name, meaning)).map_err(here)
            }
            ("Illegal", [set, place, pieces @ ..], true) if !pieces.is_empty() => {
                self.forbid(set, place, pieces).map_err(here)
            }
            _ => Err(here(usage(command))),
        }
    }

    /// Checks that a block has its own `End`, so that the next block is not skipped with it.
    fn pass_over(&self, Statement { head, body, is_cut_off }: &Statement) -> Result<()> {
        let is_command = |line: &Line| find(self.commands(), line.words[0]).is_some();
        if *is_cut_off || body.iter().any(is_command) { Err(no_end(head.number)) } else { Ok(()) }
    }

    fn add_set(&mut self, name: &str, pieces: &str, sides: &str) -> Result<(), String> {
        // ksolve lets pieces with no orientation have 0 of them.
        let sides = if self.is_ksolve && sides == "0" { "1" } else { sides };
        let sizes = [number(pieces, 1, MAX_PIECES)?, number(sides, 1, MAX_ORIENTATIONS)?];
        self.draft.add_set(name, sizes.map(|index| index + 1), 1)
    }

    fn set_start(&mut self, Chunk { set, pieces, twists, .. }: Chunk) {
        let piece = |(piece, twist): (usize, _)| Piece { name: (piece + 1).to_string(), twist };
        self.draft.sets[set].start = pieces.into_iter().zip(twists).map(piece).collect();
    }

    fn forbid(&mut self, set: &str, place: &str, pieces: &[&str]) -> Result<(), String> {
        let set = self.draft.set(set)?;
        let Set { start, illegal, .. } = &mut self.draft.sets[set];
        let place = number(place, 1, start.len())?;
        let labels =
            start.iter().filter_map(|it| it.name.parse().ok()).fold(start.len(), usize::max);
        for piece in pieces {
            let name = (number(piece, 1, labels)? + 1).to_string();
            if start[place].name == name {
                return Err(GroupError::IllegalStart(name).to_string());
            } else if illegal.len() == MAX_PIECES * MAX_PIECES {
                let problem =
                    "the Illegal lines of this set name more pieces than it has places for";
                return Err(problem.into());
            }
            illegal.push((place, name));
        }
        Ok(())
    }

    /// The lines of a block. To ksolve a line break is a space, so ksolve's words are regrouped.
    fn lines<'a>(&self, body: &[Line<'a>]) -> Vec<Line<'a>> {
        let (mut lines, mut row_length) = (Vec::<Line>::new(), 0);
        for &Line { number, ref words } in body {
            if !self.is_ksolve || find(self.commands(), words[0]).is_some() {
                lines.push(Line { number, words: words.clone() });
                continue;
            }
            for &word in words {
                let has_room =
                    |last: &&mut Line| is_numeric(last.words[0]) && last.words.len() < row_length;
                match lines.last_mut().filter(has_room).filter(|_| is_numeric(word)) {
                    Some(last) => last.words.push(word),
                    None => lines.push(Line { number, words: vec![word] }),
                }
                let set = self.draft.sets.iter().find(|set| set.name == word);
                row_length = set.map_or(row_length, |set| set.start.len());
            }
        }
        lines
    }

    /// Reads a block whose pieces count from `first`.
    fn block(&self, statement: &Statement, first: usize, is_start: bool) -> Result<Vec<Chunk>> {
        let (mut chunks, opening) = (Vec::<Chunk>::new(), statement.head.number);
        let mut lines = self.lines(&statement.body).into_iter().peekable();
        while let Some(Line { number: line, words }) = lines.next() {
            let here = |problem: String| Problem::at(line, problem);
            let [name] = words[..] else {
                return Err(here(format!(
                    "a set's name or End must come here, in the block of line {opening}, and not {:?}",
                    excerpt(&words.join(" "))
                )));
            };
            let set = self.draft.set(name).map_err(here)?;
            if chunks.iter().any(|chunk| chunk.set == set) {
                return Err(here(format!("the block has the set {name} twice")));
            }
            let own = &self.draft.sets[set];
            let mut next = || lines.next_if(|line| is_numeric(line.words[0]));
            let pieces = next().ok_or_else(|| here(format!("the pieces of {name} must follow")))?;
            let (line, size) = (pieces.number, own.start.len());
            let pieces = row(&pieces, own, first, if is_start { LABELS } else { size })?;
            let pieces = Option::from_iter(pieces)
                .ok_or_else(|| Problem::at(line, "only an orientation can be ?"))?;
            // ksolve takes the twists of a move modulo the orientations.
            let limit = if self.is_ksolve && !is_start { LABELS } else { own.orientations };
            let twists = next().map_or(Ok(vec![Some(0); size]), |it| row(&it, own, 0, limit))?;
            chunks.push(Chunk { line, set, pieces, twists });
        }
        if statement.is_cut_off { Err(no_end(opening)) } else { Ok(chunks) }
    }

    /// The permutation of the slots. A `Move` lists its twists by the place that a piece comes from.
    fn generator(&self, name: &str, chunks: Vec<Chunk>, is_by_source: bool) -> Result<Generator> {
        let mut generator = Generator::identity(name, self.draft.slot_count());
        for Chunk { line, set, pieces, twists } in chunks {
            let here = |problem: String| Problem::at(line, problem);
            if let Some(piece) = repeated(&pieces).map(|it| it + usize::from(is_by_source)) {
                let problem = format!("the move {name} is no permutation: it has {piece} twice");
                return Err(here(problem));
            }
            let arrival = |(place, &source): (usize, &usize)| {
                Some((source, twists[if is_by_source { source } else { place }]?))
            };
            let arrivals: Vec<_> = Option::from_iter(pieces.iter().enumerate().map(arrival))
                .ok_or_else(|| here(format!("the orientations of the move {name} cannot be ?")))?;
            self.draft.permute(&mut generator, set, &arrivals);
        }
        Ok(generator)
    }
}

fn no_end(line: usize) -> Problem {
    Problem::at(line, "this block has no End")
}

fn usage(command: &str) -> String {
    match command {
        "Name" => "write Name and a name".into(),
        "Set" => "write Set NAME PIECES ORIENTATIONS, before the start and the moves".into(),
        "Solved" | "StartState" => format!("{command} stands alone, once, after the sets"),
        "Illegal" => "write Illegal SET PLACE PIECE..., after the start".into(),
        "MoveAlias" | "MoveSequence" => format!("write {command} NAME MOVE, after the start"),
        "Move" | "MoveTransformation" => format!("write {command} NAME, after the start"),
        _ => format!("{command} stands alone on its line"),
    }
}

fn is_numeric(word: &str) -> bool {
    word == "?" || word.parse::<i64>().is_ok()
}

/// A line's number for each piece of `set`, as an index (see [`number`]). A `?` is `None`.
fn row(line: &Line, set: &Set, first: usize, count: usize) -> Result<Vec<Option<usize>>> {
    let (found, name, size) = (line.words.len(), &set.name, set.start.len());
    let value = |&word: &&str| (word != "?").then(|| number(word, first, count)).transpose();
    let values = match found == size {
        true => line.words.iter().map(value).collect(),
        false => Err(format!("{found} numbers, but the set {name} has {size} pieces")),
    };
    values.map_err(|problem| Problem::at(line.number, problem))
}

/// The index of a word among the `count` numbers from `first`.
fn number(word: &str, first: usize, count: usize) -> Result<usize, String> {
    let index = word.parse::<usize>().ok().and_then(|number| number.checked_sub(first));
    let last = first + count - 1;
    let problem = || format!("{:?} is not a number from {first} to {last}", excerpt(word));
    index.filter(|&index| index < count).ok_or_else(problem)
}
