//! A command that crawls in rounds is still one visitor to the site.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::site::Site;
use crate::support::Sandbox;

/// Runs a command on an invented site of 50 plants that gives a new cookie with every answer.
/// Returns the number of each request's cookie, and when each request came.
fn visit(line: &str) -> (Vec<usize>, Vec<Instant>) {
    let page = |path: &str| {
        let Some(number) = path.strip_prefix("/plant/") else {
            let link = |number| format!("<li><a href=/plant/{number}>More</a>");
            return (path == "/").then(|| (0..50).map(link).collect());
        };
        Some(format!(
            "<h1>Fern {number}</h1><p class=price>£{number}.50</p><a href=/>Home</a>"
        ))
    };
    let times = Arc::new(Mutex::new(Vec::new()));
    let answered = Arc::clone(&times);
    let site = Site::with_headers(page, move || {
        let mut times = answered.lock().unwrap();
        times.push(Instant::now());
        format!("Set-Cookie: visit={}; Path=/\r\n", times.len())
    });
    let sandbox = Sandbox::new();
    let row = |number| format!("{}plant/{number},Fern {number},£{number}.50\n", site.url);
    sandbox.write("rows.csv", format!("url,name,price\n{}{}", row(1), row(2)));
    let line = format!("{line} -o out --delay 0.05 --cookie visit=0").replace("SITE/", &site.url);
    sandbox.run(&line.split(' ').collect::<Vec<_>>()).succeeds();

    let cookie = |head: &String| head.split_once("visit=")?.1.lines().next()?.parse().ok();
    let cookies = site.requests().iter().filter_map(cookie).collect();
    (cookies, times.lock().unwrap().clone())
}

#[test]
fn rounds_keep_the_site_s_cookies_and_the_delay() {
    for line in ["scrape rows.csv", "crawl SITE/ --like SITE/plant/1"] {
        let (cookies, times) = visit(line);
        assert!(times.len() > 50, "{line}");
        assert_eq!(cookies, Vec::from_iter(0..times.len()), "{line}");
        let least = times.windows(2).map(|pair| pair[1] - pair[0]).min();
        assert!(
            least >= Some(Duration::from_millis(40)),
            "{line}: {least:?}"
        );
    }
}
