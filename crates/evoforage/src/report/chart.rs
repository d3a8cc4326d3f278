//! Line charts as inline SVG.

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use crate::error::{Error, ErrorKind, Result};

const SIZE: (u32, u32) = (760, 340);
const FONT: (&str, u32) = ("sans-serif", 16);
/// People who confuse red and green can tell these apart.
const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0)];
/// More than the chart has room to show.
const MAX_POINTS: usize = 600;

/// Every text in a chart is the program's own.
pub struct Chart {
    pub across: &'static str,
    pub up: &'static str,
    /// Whether the heights are counts, which start at 0 and have no fractions.
    pub is_count: bool,
    /// Each line's name, and its heights at 0, 1, 2 and so on.
    pub lines: Vec<(&'static str, Vec<f64>)>,
}

impl Chart {
    pub fn draw(&self) -> Result<Markup> {
        self.plot()
            .map_err(|error| Error::caused_by(ErrorKind::Io, error))
    }

    fn plot(&self) -> Result<Markup, DrawingAreaErrorKind<std::io::Error>> {
        let heights = || self.lines.iter().flat_map(|(_, heights)| heights).copied();
        let (Some(low), Some(high)) = (heights().reduce(f64::min), heights().reduce(f64::max))
        else {
            return Ok(html! {});
        };
        let margin = ((high - low) * 0.05).max(1e-3);
        let up = if self.is_count {
            0.0..(high + margin).max(6.0)
        } else {
            low - margin..high + margin
        };
        let longest = self.lines.iter().map(|(_, heights)| heights.len()).max();
        let last = longest.unwrap_or(0).saturating_sub(1).max(1);

        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
            let mut chart = ChartBuilder::on(&area)
                .margin(12)
                .margin_right(30)
                .x_label_area_size(44)
                .y_label_area_size(72)
                .build_cartesian_2d(0..last, up)?;
            let mut mesh = chart.configure_mesh();
            mesh.bold_line_style(BLACK.mix(0.1))
                .max_light_lines(1)
                .light_line_style(TRANSPARENT)
                .y_labels(6)
                .label_style(FONT)
                .x_desc(self.across)
                .y_desc(self.up);
            if self.is_count {
                mesh.y_label_formatter(&|count| format!("{count:.0}"));
            }
            mesh.draw()?;
            for ((name, heights), colour) in self.lines.iter().zip(COLOURS) {
                let (style, step) = (colour.stroke_width(2), heights.len().div_ceil(MAX_POINTS));
                let points = heights.iter().copied().enumerate();
                let points = points.filter(|(at, _)| at % step == 0 || at + 1 == heights.len());
                chart
                    .draw_series(LineSeries::new(points, style))?
                    .label(*name)
                    .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
            }
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::LowerRight)
                .background_style(WHITE.mix(0.85))
                .label_font(FONT)
                .draw()?;
            area.present()?;
        }
        Ok(html! {
            div role="img" aria-label=(format!("{} by {}", self.up, self.across)) { (PreEscaped(svg)) }
        })
    }
}
