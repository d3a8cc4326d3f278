//! Line charts side by side, in one SVG file.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(0, 0, 0),
];

pub struct Line {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

pub struct Chart {
    pub title: String,
    pub x: &'static str,
    pub y: &'static str,
    pub lines: Vec<Line>,
}

pub fn save(path: &Path, charts: &[Chart]) -> Result<(), Box<dyn Error>> {
    let page = SVGBackend::new(path, (420 * charts.len() as u32, 340)).into_drawing_area();
    page.fill(&WHITE)?;
    for (area, chart) in page.split_evenly((1, charts.len())).iter().zip(charts) {
        let points = || chart.lines.iter().flat_map(|line| &line.points);
        let right = points().map(|point| point.0).fold(0.0, f64::max);
        let bottom = points().map(|point| point.1).fold(0.0, f64::min);
        let mut axes = ChartBuilder::on(area)
            .caption(&chart.title, ("sans-serif", 18))
            .margin(14)
            .x_label_area_size(36)
            .y_label_area_size(44)
            .build_cartesian_2d(0.0..right, bottom..1.02)?;
        axes.configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(6)
            .x_label_formatter(&|x| format!("{}", (x * 1e3).round() / 1e3))
            .label_style(("sans-serif", 14))
            .x_desc(chart.x)
            .y_desc(chart.y)
            .draw()?;
        for (line, colour) in chart.lines.iter().zip(COLOURS) {
            let stroke = colour.stroke_width(2);
            axes.draw_series(LineSeries::new(line.points.iter().copied(), stroke))?
                .label(&line.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], stroke));
        }
        axes.configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .label_font(("sans-serif", 13))
            .background_style(WHITE.mix(0.85))
            .draw()?;
    }
    Ok(page.present()?)
}
