//! The harvest curves as an SVG file, with a panel for each topic.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use crate::{Harvest, POLICIES, TOPICS};

/// Okabe and Ito's colours, which readers with any colour vision can tell apart.
const COLOURS: [RGBColor; POLICIES.len()] = [
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(0, 0, 0),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
];
const FONT: &str = "sans-serif";

pub fn draw(file: &Path, harvests: &[Harvest], budget: usize) -> Result<()> {
    let canvas = SVGBackend::new(file, (1020, 400)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let (panels, legend) = canvas.split_vertically(345);
    for (panel, topic) in panels.split_evenly((1, TOPICS.len())).iter().zip(TOPICS) {
        let of_topic = || harvests.iter().filter(|harvest| harvest.topic == topic);
        let reachable: usize = of_topic().map(|harvest| harvest.reachable).sum();
        let mut chart = ChartBuilder::on(panel)
            .caption(format!("{topic}: {reachable} reachable"), (FONT, 19))
            .margin(14)
            .x_label_area_size(40)
            .y_label_area_size(50)
            .build_cartesian_2d(0..budget, 0..reachable)?;
        let mut axes = chart.configure_mesh();
        axes.light_line_style(TRANSPARENT)
            .max_light_lines(1)
            .x_labels(5)
            .y_labels(6)
            .label_style((FONT, 15));
        axes.x_desc("pages fetched from each site")
            .y_desc("topic pages found")
            .draw()?;
        for (policy, colour) in COLOURS.iter().enumerate().rev() {
            let point = |fetched| {
                (
                    fetched,
                    of_topic()
                        .map(|harvest| harvest.found(policy, fetched))
                        .sum(),
                )
            };
            chart.draw_series(LineSeries::new(
                (0..=budget).step_by(2).map(point),
                colour.stroke_width(2),
            ))?;
        }
    }
    for ((name, colour), place) in POLICIES.iter().zip(COLOURS).zip(0..) {
        let (x, y) = (64 + 340 * (place / 2), 12 + 24 * (place % 2));
        legend.draw(&PathElement::new(
            [(x, y), (x + 26, y)],
            colour.stroke_width(3),
        ))?;
        legend.draw(&Text::new(*name, (x + 34, y - 6), (FONT, 17)))?;
    }
    Ok(canvas.present()?)
}
