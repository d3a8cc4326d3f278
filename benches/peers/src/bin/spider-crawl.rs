//! Follows every link of one site with `spider`, and prints the number of pages.

use spider::{tokio, website::Website};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seed = std::env::args().nth(1).ok_or("usage: spider-crawl URL")?;
    let runtime = tokio::runtime::Runtime::new()?;
    let mut site = Website::new(&seed);
    site.with_respect_robots_txt(true).with_delay(0);
    runtime.block_on(site.crawl());
    println!("{}", site.get_links().len());
    Ok(())
}
