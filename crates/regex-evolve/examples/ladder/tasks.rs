//! The two published tasks, with invented strings.

use regex_evolve::ladder::Ladder;
use regex_evolve::{Alphabet, Error, Example};

pub struct Task {
    pub name: &'static str,
    pub ladder: Ladder,
    pub examples: Vec<Example>,
}

pub fn phone() -> Result<Task, Error> {
    task(
        "phone",
        [r"\d+", r"\(", r"\)", "-", r"\.", "@", "[a-z]+"],
        &[
            "(12)555-0134",
            "(98)555-0177",
            "(40)555-0102",
            "(71)555-0190",
            "(23)555-0168",
        ],
        &[
            "1996",
            "pages 12-19",
            "room 4.12",
            "(see above)",
            "ada@example.com",
            "Dear colleague",
            "3rd floor",
            "well-known",
            "Monday",
            "$25",
        ],
    )
}

pub fn url() -> Result<Task, Error> {
    task(
        "URL",
        ["http://", r"\w+", r"\.", "com", "/", "-", r"\d+"],
        &[
            "http://www.example.com",
            "http://news.example.com",
            "http://shop2.example.com",
            "http://mail.example.com",
        ],
        &[
            "ada@mail.example.com",
            "index.html",
            "version 2.4.1",
            "a common word",
            "and/or",
            "http is a protocol",
            "http://www.example.org",
            "Monday",
            "1996",
            "-",
        ],
    )
}

fn task(
    name: &'static str,
    atoms: [&str; 7],
    positives: &[&str],
    negatives: &[&str],
) -> Result<Task, Error> {
    let positives = positives.iter().map(|&text| Example::matching(text));
    let negatives = negatives.iter().map(|&text| Ok(Example::rejecting(text)));
    Ok(Task {
        name,
        ladder: Ladder::new(&Alphabet::new(atoms)?),
        examples: positives.chain(negatives).collect::<Result<_, _>>()?,
    })
}
