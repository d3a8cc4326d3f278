//! A study as text for people, and as CSV.

use std::io;

use agent_sim::{Comparison, Curve, Measure, Way};

use super::series::{MEASURES, Setting, Study, WAYS, show, three_digits};

/// What agents might save, and against which other way.
const CONTESTS: [(Measure, Way, &str); 3] = [
    (Measure::Traffic, Way::Direct, "traffic against direct"),
    (Measure::Traffic, Way::Gzip, "traffic against gzip"),
    (Measure::Execution, Way::Gzip, "time against gzip"),
];

pub fn report(study: &Study) -> String {
    let sites = if study.sites == 1 {
        "1 site".to_owned()
    } else {
        format!("{} sites", study.sites)
    };
    let mut lines = vec![format!("{sites}, {} pages", study.pages)];
    lines.extend(table(rows("", &study.base, &WAYS)));
    lines.extend(verdict(&study.base));
    for (setting, curve) in &study.sweeps {
        lines.extend([String::new(), format!("By {}", setting.name())]);
        lines.extend(table(sweep_rows(*setting, curve)));
        lines.extend(CONTESTS.map(|(measure, way, name)| {
            format!(
                "Agents save {name}: {}.",
                paying(*setting, curve, measure, way)
            )
        }));
        if let Some((count, at)) = curve
            .cheapest(Measure::Execution)
            .filter(|_| *setting == Setting::Agents)
        {
            let time = Measure::Execution.of(at.simulated(Way::Agents).costs());
            lines.push(format!(
                "The fastest count is {count}, at {}; more do not pay.",
                show(Measure::Execution, time)
            ));
        }
    }
    lines.join("\n") + "\n"
}

fn verdict(base: &Comparison) -> Vec<String> {
    let agents = base.simulated(Way::Agents);
    let mut summary = format!(
        "With agents, the crawler sends {} in {} trips and gets {} back",
        agents.sent(),
        agents.trips(),
        agents.received()
    );
    for (count, what) in [
        (agents.lost(), "agents are lost"),
        (agents.swaps(), "stops are saved by swaps"),
        (agents.fetched(), "pages are fetched directly"),
    ] {
        if count > 0 {
            summary += &format!("; {count} {what}");
        }
    }
    let contest = |(measure, way, name)| match three_digits(base.gain(measure, way)) {
        gain if gain > 1.0 => format!("Agents save {name}: {gain} times less."),
        gain => format!(
            "Agents do not save {name}: {} times as much.",
            three_digits(1.0 / gain)
        ),
    };
    [summary + "."]
        .into_iter()
        .chain(CONTESTS.map(contest))
        .collect()
}

/// Where agents pay, and where they stop.
fn paying(setting: Setting, curve: &Curve, measure: Measure, against: Way) -> String {
    let is_swept =
        |value: f64, point: Option<&(f64, Comparison)>| point.is_some_and(|(end, _)| *end == value);
    let describe = |stretch: &std::ops::RangeInclusive<f64>| {
        let (start, end) = (*stretch.start(), *stretch.end());
        match (
            is_swept(start, curve.points().first()),
            is_swept(end, curve.points().last()),
        ) {
            (true, true) => "everywhere".to_owned(),
            (true, false) => format!("they stop paying above about {}", setting.show(end)),
            (false, true) => format!("they stop paying below about {}", setting.show(start)),
            (false, false) => format!(
                "they stop paying below about {} and above {}",
                setting.show(start),
                setting.show(end)
            ),
        }
    };
    let between = |stretch: &std::ops::RangeInclusive<f64>| {
        format!(
            "from about {} to {}",
            setting.show(*stretch.start()),
            setting.show(*stretch.end())
        )
    };
    match curve.paying(measure, against).as_slice() {
        [] => "nowhere".to_owned(),
        [stretch] => describe(stretch),
        stretches => stretches
            .iter()
            .map(between)
            .collect::<Vec<_>>()
            .join(", and "),
    }
}

fn sweep_rows(setting: Setting, curve: &Curve) -> Vec<Vec<String>> {
    let mut all = Vec::new();
    for (value, at) in curve.points() {
        // The count of agents changes nothing for the other ways.
        let (others, agents) = WAYS.split_at(2);
        if setting != Setting::Agents {
            all.extend(rows(&setting.show(*value), at, &WAYS));
            continue;
        }
        if all.is_empty() {
            all.extend(rows("", at, others));
        }
        all.extend(rows(&setting.show(*value), at, agents));
    }
    all
}

fn rows(value: &str, at: &Comparison, ways: &[(Way, &str)]) -> Vec<Vec<String>> {
    let row = |(index, &(way, name)): (usize, &(Way, &str))| {
        let outcome = at.simulated(way);
        let value = if index == 0 { value } else { "" };
        let mut row = vec![
            value.to_owned(),
            name.to_owned(),
            format!("{}/{}", outcome.relevant(), outcome.pages()),
            outcome.received().to_string(),
        ];
        for (measure, _) in MEASURES {
            row.push(show(measure, measure.of(outcome.costs())));
            row.push(if way == Way::Gzip {
                "-".to_owned()
            } else {
                show(measure, measure.of(at.formula(way)))
            });
        }
        row
    };
    ways.iter().enumerate().map(row).collect()
}

fn table(mut rows: Vec<Vec<String>>) -> Vec<String> {
    let measures = MEASURES.into_iter().flat_map(|(_, name)| [name, "formula"]);
    rows.insert(
        0,
        ["", "way", "relevant", "back"]
            .into_iter()
            .chain(measures)
            .map(str::to_owned)
            .collect(),
    );
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{cell:>width$}"))
            .collect::<Vec<_>>()
            .join("  ")
    };
    rows.iter().map(line).collect()
}

/// In bytes and seconds. The scenario as it is written comes first, with no sweep and no value.
pub fn csv(study: &Study) -> io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let counts = ["sweep", "value", "way", "pages", "relevant", "sent", "back"].map(str::to_owned);
    table.write_record(
        counts.into_iter().chain(
            MEASURES
                .into_iter()
                .flat_map(|(_, name)| [name.to_owned(), format!("{name}_formula")]),
        ),
    )?;
    let swept = study.sweeps.iter().flat_map(|(setting, curve)| {
        curve
            .points()
            .iter()
            .map(|(value, at)| (setting.key(), value.to_string(), at))
    });
    for (sweep, value, at) in [("", String::new(), &study.base)].into_iter().chain(swept) {
        for (way, name) in WAYS {
            let outcome = at.simulated(way);
            let mut row = vec![sweep.to_owned(), value.clone(), name.to_owned()];
            row.extend(
                [
                    outcome.pages(),
                    outcome.relevant(),
                    outcome.sent().get(),
                    outcome.received().get(),
                ]
                .map(|count| count.to_string()),
            );
            for (measure, _) in MEASURES {
                row.push(measure.of(outcome.costs()).to_string());
                row.push(if way == Way::Gzip {
                    String::new()
                } else {
                    measure.of(at.formula(way)).to_string()
                });
            }
            table.write_record(row)?;
        }
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}
