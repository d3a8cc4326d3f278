//! Follows every link of one site, keeping no pages, and prints how many there were.
//!
//! It waits for nothing between requests, so point it only at a site of your own.

use std::time::Duration;

use focused_crawler::Crawler;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seed = std::env::args()
        .nth(1)
        .ok_or("usage: follow_links URL")?
        .parse()?;
    let crawler = Crawler::builder()
        .seeds([seed])
        .delay(Duration::ZERO)
        .keep_bodies(false);
    println!("{}", crawler.build()?.run()?.progress().pages);
    Ok(())
}
