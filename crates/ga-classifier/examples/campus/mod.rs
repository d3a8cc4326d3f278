//! Invented pages for the examples.

use ga_classifier::{Featurizer, TrainingSet};
use page_features::{Page, Url};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn page(html: &str) -> Result<Page> {
    Ok(Page::from_html(
        Url::parse("https://new.example/page.html")?,
        html,
    )?)
}

/// Pages of three labels, from four sites. Of the seminar pages, which look alike, one in three
/// is a professor's own.
pub fn training_set(featurizer: Featurizer) -> Result<TrainingSet> {
    let mut set = TrainingSet::new(featurizer);
    for site in ["north", "south", "east", "west"] {
        for (subject, seminar) in [
            ("Algebra", "faculty"),
            ("Botany", "other"),
            ("Optics", "other"),
        ] {
            let pages = [
                (
                    "faculty",
                    format!("<h1>Professor of {subject}</h1><p>My papers. Call 555-0100."),
                ),
                (
                    "course",
                    format!("<h1>{subject} 101</h1><p>Homework and exams, by a professor."),
                ),
                (
                    "other",
                    format!("<h1>{subject} building</h1><p>Parking at the {site} gate."),
                ),
                (seminar, "<h1>Seminar</h1><p>Talks and slides.".to_owned()),
            ];
            for (label, html) in pages {
                let url = Url::parse(&format!("https://{site}.example/page.html"))?;
                set.add(&Page::from_html(url, html)?, label);
            }
        }
    }
    Ok(set)
}
