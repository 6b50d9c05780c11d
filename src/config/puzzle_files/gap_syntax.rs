//! The grammar of a GAP file that lists generators.
//!
//! ```text
//! file      = { statement ";" }                    comments run from # to the end of the line
//! statement = "ip" ":=" "[" { "[" numbers "]" } "]"
//!           | "Size" "(" value ")"
//!           | [ name ":=" | "return" ] value
//! value     = "Group" "(" value ")" | "Group" "(" products ")" | "[" products "]" | products
//! product   = factor { "*" factor }
//! factor    = ( cycles | name ) [ "^" integer ]
//! ```

use winnow::ascii::{dec_int, digit1, multispace1, till_line_ending};
use winnow::combinator::{
    alt, cut_err, delimited, eof, not, opt, preceded, repeat, separated, terminated,
};
use winnow::token::take_while;
use winnow::{ModalResult, Parser};

use crate::notation::SyntaxError;
use crate::notation::cycles::Cycles;
use crate::notation::syntax::{Failure, expecting, parse_all};

pub enum Base<'a> {
    Cycles(Cycles),
    Name(&'a str),
}

/// Permutations, each with its exponent.
pub type Product<'a> = Vec<(Base<'a>, i32)>;

pub enum Value<'a> {
    /// A permutation, or a name for any value.
    Product(Product<'a>),
    /// Generators. An item may name a list of generators.
    List(Vec<Product<'a>>),
}

pub enum Statement<'a> {
    /// A value, and the name that it is given.
    Value(Option<&'a str>, Value<'a>),
    /// The points that are identical pieces, as PuzzleGeometry writes them.
    Identical(Vec<Vec<usize>>),
    /// A question for the order of a group, which defines nothing.
    Size(Value<'a>),
}

/// Each statement of `text`, with its line.
pub fn parse<'a>(text: &'a str) -> Result<Vec<(usize, Statement<'a>)>, SyntaxError> {
    let end =
        alt((repeat(1.., mark(";")), eof.void())).context(expecting("; to end the statement"));
    let whole = preceded(not(eof), cut_err(terminated(statement, end))).with_taken();
    let file = (gap.take(), repeat(0.., whole));
    let (opening, all): (_, Vec<(_, &str)>) = parse_all(text, file, "a statement")?;
    let numbered = |line: &mut usize, (statement, text): (_, &str)| {
        Some((std::mem::replace(line, *line + text.matches('\n').count()), statement))
    };
    Ok(all.into_iter().scan(1 + opening.matches('\n').count(), numbered).collect())
}

fn statement<'a>(input: &mut &'a str) -> ModalResult<Statement<'a>> {
    let numbers = delimited(mark("["), separated(0.., number, mark(",")), end_of_list);
    let lists = separated::<_, Vec<_>, _, _, _, _, _>(0.., numbers, mark(","));
    let classes = delimited(mark("["), lists, end_of_list);
    let classes = classes.context(expecting("lists of identical points, such as [[1,2],[3]]"));
    let size = (alt((keyword("Size"), keyword("Order"))), mark("("));
    let target = alt((terminated(name, mark(":=")).map(Some), opt(keyword("return")).value(None)));
    alt((
        preceded((keyword("ip"), mark(":=")), cut_err(classes)).map(Statement::Identical),
        delimited(size, cut_err(value), end_of_call).map(Statement::Size),
        (target, value).map(|(name, value)| Statement::Value(name, value)),
    ))
    .parse_next(input)
}

fn value<'a>(input: &mut &'a str) -> ModalResult<Value<'a>> {
    let list = || delimited(mark("["), terminated(products, opt(mark(","))), end_of_list);
    let group = (alt((keyword("Group"), keyword("GroupWithGenerators"))), mark("("));
    let bare = |mut all: Vec<_>| match all.len() {
        1 => Value::Product(all.remove(0)),
        _ => Value::List(all),
    };
    let group = delimited(group, cut_err(alt((list(), products))), end_of_call);
    let expected = expecting("a permutation, a list of them, or Group(...)");
    alt((alt((group, list())).map(Value::List), products.map(bare)))
        .context(expected)
        .parse_next(input)
}

fn products<'a>(input: &mut &'a str) -> ModalResult<Vec<Product<'a>>> {
    separated(1.., product, mark(",")).parse_next(input)
}

fn product<'a>(input: &mut &'a str) -> ModalResult<Product<'a>> {
    // A name before a parenthesis is a function's.
    let base =
        alt((repeat(1.., cycle).map(Base::Cycles), terminated(name, not('(')).map(Base::Name)));
    let exponent =
        terminated(dec_int::<_, i16, _>, gap).context(expecting("an exponent up to 32767"));
    let power = opt(preceded(mark("^"), cut_err(exponent))).map(|it| it.map_or(1, i32::from));
    separated(1.., (base, power), mark("*")).parse_next(input)
}

/// GAP's own cycle, which needs its commas and may hold comments.
fn cycle(input: &mut &str) -> ModalResult<Vec<usize>> {
    let end = mark(")").context(expecting("a comma and a number, or ) to end the cycle"));
    delimited(mark("("), separated(0.., number, mark(",")), cut_err(end)).parse_next(input)
}

fn end_of_list(input: &mut &str) -> ModalResult<()> {
    cut_err(mark("]").context(expecting("a comma and an item, or ] to end the list")))
        .parse_next(input)
}

fn end_of_call(input: &mut &str) -> ModalResult<()> {
    cut_err(mark(")").context(expecting("a comma and a generator, or )"))).parse_next(input)
}

fn number(input: &mut &str) -> ModalResult<usize> {
    // GAP breaks a long line with a backslash, even within a number.
    let digits = (digit1, repeat::<_, _, (), _, _>(0.., ("\\\n", digit1))).take();
    terminated(digits.try_map(|it: &str| it.replace("\\\n", "").parse()), gap).parse_next(input)
}

fn name<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let word = take_while(1.., |mark: char| mark.is_alphanumeric() || "_@".contains(mark));
    terminated(word.verify(|it: &str| !it.bytes().all(|byte| byte.is_ascii_digit())), gap)
        .parse_next(input)
}

fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, (), Failure> {
    name.verify(move |found: &str| found == word).void()
}

fn mark<'a>(text: &'static str) -> impl Parser<&'a str, (), Failure> {
    (text, gap).void()
}

/// Any spaces and comments.
fn gap(input: &mut &str) -> ModalResult<()> {
    repeat(0.., alt((multispace1, "\\\n", preceded('#', till_line_ending))).void())
        .parse_next(input)
}
