//! Draws each sweep's traffic and times.

use std::ops::Range;
use std::path::Path;

use agent_sim::{Comparison, Curve, Measure, Way};
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::series::{MEASURES, Setting, WAYS, show};
use crate::error::{Error, ErrorKind, Result};
use crate::files;

const SIZE: (u32, u32) = (720, 420);
const LEGEND_WIDTH: i32 = 170;
const FONT: &str = "sans-serif";
/// One for each way. People who confuse red and green can tell them apart.
const COLOURS: [RGBColor; 3] = [
    RGBColor(213, 94, 0),
    RGBColor(120, 120, 120),
    RGBColor(0, 114, 178),
];
const MAX_TICKS: usize = 12;

struct Line {
    name: String,
    colour: RGBColor,
    is_formula: bool,
    points: Vec<(f64, f64)>,
}

/// Writes a file such as `page_size-traffic.svg` for each sweep and measure.
pub fn draw_all(sweeps: &[(Setting, Curve)], folder: &Path) -> Result<()> {
    for (setting, curve) in sweeps {
        for (measure, name) in MEASURES {
            let path = folder.join(format!("{}-{name}.svg", setting.key()));
            let title = format!(
                "{name}{} by {}",
                if measure == Measure::Traffic {
                    ""
                } else {
                    " time"
                },
                setting.name()
            );
            let svg = draw(*setting, curve, measure, &title);
            files::write(
                &path,
                svg.map_err(|error| Error::writing(&path, Error::caused_by(ErrorKind::Io, error)))?,
            )?;
        }
    }
    Ok(())
}

/// The axes hold logarithms, but for that of the shares.
fn draw(
    setting: Setting,
    curve: &Curve,
    measure: Measure,
    title: &str,
) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
    let is_linear = setting == Setting::Relevant;
    let lines = lines(curve, measure, |value| {
        if is_linear { value } else { value.log10() }
    });
    let mut across: Vec<f64> = lines
        .iter()
        .flat_map(|line| line.points.iter().map(|point| point.0))
        .collect();
    across.sort_by(f64::total_cmp);
    across.dedup();

    let mut svg = String::new();
    let whole = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    whole.fill(&WHITE)?;
    let (area, legend) = whole.split_horizontally(SIZE.0 as i32 - LEGEND_WIDTH);
    let mut chart = ChartBuilder::on(&area)
        .caption(title, (FONT, 20))
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(Axis(across), Axis(heights(&lines)))?;
    chart
        .configure_mesh()
        .bold_line_style(BLACK.mix(0.1))
        .light_line_style(TRANSPARENT)
        .label_style((FONT, 15))
        .x_desc(setting.name())
        .x_label_formatter(&|&x| setting.show(if is_linear { x } else { 10_f64.powf(x) }))
        .y_label_formatter(&|&y| show(measure, 10_f64.powf(y)))
        .draw()?;
    for (row, line) in (0..).zip(&lines) {
        let (style, top) = (line.colour.stroke_width(2), 60 + 24 * row);
        let (points, sample) = (line.points.clone(), vec![(4, top), (34, top)]);
        if line.is_formula {
            chart.draw_series(DashedLineSeries::new(points, 6, 5, style))?;
            legend.draw(&plotters::element::DashedPathElement::new(
                sample, 6, 5, style,
            ))?;
        } else {
            chart.draw_series(LineSeries::new(points, style.filled()).point_size(3))?;
            legend.draw(&PathElement::new(sample, style))?;
        }
        legend.draw(&Text::new(line.name.clone(), (42, top - 6), (FONT, 15)))?;
    }
    whole.present()?;
    drop(chart);
    drop((area, legend, whole));
    Ok(svg)
}

fn lines(curve: &Curve, measure: Measure, place: impl Fn(f64) -> f64) -> Vec<Line> {
    let mut lines = Vec::new();
    for ((way, name), colour) in WAYS.into_iter().zip(COLOURS) {
        for is_formula in [false, true]
            .into_iter()
            .filter(|&is_formula| !(is_formula && way == Way::Gzip))
        {
            let cost = |at: &Comparison| {
                measure.of(if is_formula {
                    at.formula(way)
                } else {
                    at.simulated(way).costs()
                })
            };
            let points = curve
                .points()
                .iter()
                .map(|(value, at)| (place(*value), cost(at).log10()));
            let name = if is_formula {
                format!("{name}, by formula")
            } else {
                name.to_owned()
            };
            lines.push(Line {
                name,
                colour,
                is_formula,
                points: points.filter(|point| point.1.is_finite()).collect(),
            });
        }
    }
    lines
}

/// The logarithms of 1, 3, 10, 30 and so on, from below the lowest point to above the highest.
fn heights(lines: &[Line]) -> Vec<f64> {
    let values = || {
        lines
            .iter()
            .flat_map(|line| line.points.iter().map(|point| point.1))
    };
    let (low, high) = (
        values().reduce(f64::min).unwrap_or(0.0),
        values().reduce(f64::max).unwrap_or(0.0),
    );
    let ticks: Vec<f64> = (low.floor() as i32..=high.ceil() as i32)
        .flat_map(|power| [0.0, 3_f64.log10()].map(|part| f64::from(power) + part))
        .collect();
    let first = ticks.iter().rposition(|&tick| tick <= low).unwrap_or(0);
    let last = ticks.iter().position(|&tick| tick >= high).unwrap_or(first);
    ticks[first..=last].to_vec()
}

/// An axis that spans these ascending ticks, and marks as many as there is room for.
struct Axis(Vec<f64>);

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.0
            .iter()
            .copied()
            .step_by(self.0.len().div_ceil(MAX_TICKS).max(1))
            .collect()
    }

    fn range(&self) -> Range<f64> {
        let [low, high] = [self.0.first(), self.0.last()].map(|end| end.copied().unwrap_or(0.0));
        let margin = (0.03 * (high - low)).max(0.01);
        low - margin..high + margin
    }
}
