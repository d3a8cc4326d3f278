//! A scenario's results, and the words and units that they are shown in.

use agent_sim::{Bytes, Comparison, Curve, Measure, Way};

pub const WAYS: [(Way, &str); 3] = [
    (Way::Direct, "direct"),
    (Way::Gzip, "gzip"),
    (Way::Agents, "agents"),
];
pub const MEASURES: [(Measure, &str); 3] = [
    (Measure::Traffic, "traffic"),
    (Measure::Transmission, "transmission"),
    (Measure::Execution, "execution"),
];

#[derive(Debug)]
pub struct Study {
    pub sites: usize,
    pub pages: usize,
    /// The scenario as it is written.
    pub base: Comparison,
    pub sweeps: Vec<(Setting, Curve)>,
}

/// What a sweep varies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Agents,
    PageSize,
    Relevant,
}

impl Setting {
    /// Its key in the scenario.
    pub fn key(self) -> &'static str {
        match self {
            Self::Agents => "agents",
            Self::PageSize => "page_size",
            Self::Relevant => "relevant",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Agents => "count of agents",
            Self::PageSize => "page size",
            Self::Relevant => "share of relevant pages",
        }
    }

    pub fn show(self, value: f64) -> String {
        match self {
            Self::Agents => format!("{value:.0}"),
            Self::PageSize => show(Measure::Traffic, value),
            Self::Relevant => format!("{}%", three_digits(value * 100.0)),
        }
    }
}

pub fn show(measure: Measure, value: f64) -> String {
    match measure {
        Measure::Traffic => Bytes::new(value.round() as u64).to_string(),
        _ if value < 0.9995 => format!("{} ms", three_digits(value * 1000.0)),
        _ if value < 7200.0 => format!("{} s", three_digits(value)),
        _ => format!("{} h", three_digits(value / 3600.0)),
    }
}

pub fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
