//! A plot of the layers.

use plotters::prelude::*;

use super::drawing::{Drawn, svg_text};
use super::text::printable;
use crate::config::TermStatus;
use crate::evidence::report::Term;

const SIZE: (u32, u32) = (800, 520);
const FONT: &str = "sans-serif";
/// The most characters of a caption that fit the width.
const CAPTION_LENGTH: usize = 80;

/// An SVG of the sizes of the layers on a logarithmic scale, marked by status and verdict.
pub fn plot(name: &str, puzzle: &str, terms: &[Term]) -> String {
    svg_text(|text| draw(text, [name, puzzle], terms))
}

fn draw(text: &mut String, [name, puzzle]: [&str; 2], verdicts: &[Term]) -> Drawn {
    let heights = verdicts.iter().map(|term| (term.count.max(1) as f64).log10());
    let points: Vec<(usize, f64)> = heights.enumerate().collect();
    let top = points.iter().map(|point| point.1).fold(0.0, f64::max).floor() + 1.0;

    let page = SVGBackend::with_string(text, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let title = format!("{name}: positions n moves from the start");
    let body = page.margin(12, 8, 8, 24).titled(&caption(&title), (FONT, 24))?;
    let mut chart = ChartBuilder::on(&body)
        .caption(caption(puzzle), (FONT, 18))
        .x_label_area_size(48)
        .y_label_area_size(72)
        .build_cartesian_2d(0..points.len().max(1), 0.0..top)?;
    chart
        .configure_mesh()
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.08))
        .y_labels(top as usize + 1)
        .y_label_formatter(&|&power| power_of_ten(power))
        .x_desc("n")
        .y_desc("a(n)")
        .label_style((FONT, 16))
        .draw()?;
    chart.draw_series(LineSeries::new(points.iter().copied(), BLACK.mix(0.35)))?;

    // Colours from Okabe and Ito's palette, which colour-blind readers can tell apart.
    for (status, colour, radius) in [
        (TermStatus::Published, RGBColor(0, 114, 178), 3),
        (TermStatus::Elsewhere, RGBColor(0, 158, 115), 3),
        (TermStatus::Recorded, RGBColor(230, 159, 0), 5),
        (TermStatus::Given, RGBColor(204, 121, 167), 3),
        (TermStatus::New, RGBColor(213, 94, 0), 5),
    ] {
        for (is_confirmed, style, verdict) in
            [(true, colour.filled(), "confirmed"), (false, colour.stroke_width(1), "unconfirmed")]
        {
            let is_marked = |term: &Term| (term.status, term.confirmed) == (status, is_confirmed);
            let marked = points.iter().zip(verdicts).filter(|(_, term)| is_marked(term));
            let marked = marked.map(|(&point, _)| Circle::new(point, radius, style));
            if let Some(term) = verdicts.iter().find(|term| is_marked(term)) {
                let label = match status.is_independent() && is_confirmed {
                    true => term.standing.clone(),
                    false => format!("{}, {verdict}", caption(&term.standing)),
                };
                let mark = move |(x, y)| Circle::new((x + 10, y), radius, style);
                chart.draw_series(marked)?.label(label).legend(mark);
            }
        }
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font((FONT, 16))
        .background_style(WHITE)
        .draw()?;
    page.present()
}

fn caption(text: &str) -> String {
    let text = printable(text);
    match text.char_indices().nth(CAPTION_LENGTH) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

fn power_of_ten(power: f64) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let digits = (power.round() as u32).to_string();
    "10".chars().chain(digits.bytes().map(|digit| RAISED[usize::from(digit - b'0')])).collect()
}
