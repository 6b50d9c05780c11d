//! A drawing of a position, and of the board after each move of its solution.

use std::io;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::text::printable;
use crate::solve::Frame;

/// The side of a cell, and the space around a board.
const CELL: i32 = 40;
const MARGIN: i32 = 32;
/// Boards go side by side up to about this width.
const PAGE_WIDTH: i32 = 1000;

pub type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

/// The text that `draw` writes.
pub fn svg_text(draw: impl FnOnce(&mut String) -> Drawn) -> String {
    let mut text = String::new();
    draw(&mut text).expect("drawing into a string does no I/O");
    text
}

/// Draws the frames as an SVG.
pub fn draw(text: &mut String, frames: &[Frame]) -> Drawn {
    let rows = || frames.iter().map(|frame| &frame.rows);
    let cells = [rows().flatten().map(Vec::len).max(), rows().map(Vec::len).max()];
    let [width, height] = cells.map(|cells| cells.unwrap_or(0).max(3) as i32 * CELL + MARGIN);
    let columns = (PAGE_WIDTH / width).min(frames.len() as i32).max(1);
    let size = [columns * width, (frames.len() as i32 + columns - 1) / columns * height]
        .map(|side| (side + MARGIN) as u32);
    let page = SVGBackend::with_string(text, size.into()).into_drawing_area();
    page.fill(&WHITE)?;
    let font = TextStyle::from(("sans-serif", 16).into_font());
    let above = font.pos(Pos::new(HPos::Left, VPos::Bottom));
    let centred = font.pos(Pos::new(HPos::Center, VPos::Center));
    for (number, frame) in (0..).zip(frames) {
        let (left, top) = (MARGIN + number % columns * width, MARGIN + number / columns * height);
        page.draw_text(&printable(&frame.title), &above, (left, top - 4))?;
        for (y, row) in (top..).step_by(CELL as usize).zip(&frame.rows) {
            let cells = (left..).step_by(CELL as usize).zip(row);
            for (x, name) in cells.filter(|(_, name)| *name != "|") {
                let corners = [(x, y), (x + CELL, y + CELL)];
                if name != "_" {
                    page.draw(&Rectangle::new(corners, RGBColor(214, 234, 248).filled()))?;
                    page.draw_text(&printable(name), &centred, (x + CELL / 2, y + CELL / 2))?;
                }
                page.draw(&Rectangle::new(corners, BLACK.mix(0.5)))?;
            }
        }
    }
    page.present()
}
