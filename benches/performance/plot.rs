//! The plot of docs/performance.md.

use anyhow::Result;
use plotters::prelude::*;

use crate::row::Row;

const FONT: (&str, u32) = ("sans-serif", 16);
const ROW_HEIGHT: u32 = 22;
/// Colours from Okabe and Ito's palette, which colour-blind readers can tell apart.
const OURS: RGBColor = RGBColor(0, 114, 178);
const PEERS: RGBColor = RGBColor(213, 94, 0);

/// Draws the speed of each count beside its peer's, on a logarithmic scale.
pub fn draw(path: &str, rows: &[Row]) -> Result<()> {
    let counts: Vec<_> = rows.iter().rev().filter(|row| row.forecast.is_some()).collect();
    let page =
        SVGBackend::new(path, (860, 90 + ROW_HEIGHT * counts.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(300)
        .build_cartesian_2d((1e5..1e11).log_scale(), -1..counts.len() as i32)?;
    let name = |&line: &i32| {
        counts.get(line as usize).map_or(String::new(), |row| row.workload.name.clone())
    };
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .y_labels(counts.len() + 2)
        .y_label_formatter(&name)
        .x_label_formatter(&|rate| format!("{rate:.0e}"))
        .x_desc("positions counted in a CPU second")
        .label_style(FONT)
        .draw()?;
    let ours = counts.iter().map(|row| Some(row.rate()));
    let peers = counts.iter().map(|row| row.peer.as_ref().map(|peer| peer.rate));
    for (label, colour, rates) in
        [("slidecount", OURS, Vec::from_iter(ours)), ("twsearch", PEERS, peers.collect())]
    {
        let dots = rates.into_iter().zip(0..).filter_map(|(rate, line)| Some((rate?, line)));
        chart
            .draw_series(dots.map(|dot| Circle::new(dot, 5, colour.filled())))?
            .label(label)
            .legend(move |(x, y)| Circle::new((x + 10, y), 5, colour.filled()));
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::LowerLeft)
        .background_style(WHITE)
        .border_style(BLACK)
        .label_font(FONT)
        .draw()?;
    Ok(page.present()?)
}
