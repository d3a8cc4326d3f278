//! Where a crawl may go.

use foldhash::HashMap;
use regex::Regex;
use url::{Host, Url};

use crate::Error;
use crate::normalize::authority;
use crate::store::Skip;

/// Where a crawl may go, measured from its seeds. The default is [`Scope::host`].
///
/// ```
/// let scope = focused_crawler::Scope::domain().exclude(r"/login\b")?;
/// # Ok::<(), focused_crawler::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Scope {
    extent: Extent,
    include: Vec<Regex>,
    exclude: Vec<Regex>,
    /// The seeds' hosts or domains, each with the folders of its seeds.
    roots: HashMap<String, Vec<String>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Extent {
    #[default]
    Host,
    Domain,
    Prefix,
    Any,
}

impl Scope {
    /// The seeds' hosts, over HTTP and HTTPS. Another port counts as another host.
    pub fn host() -> Self {
        Self::of(Extent::Host)
    }

    /// The seeds' registrable domains, with every subdomain.
    pub fn domain() -> Self {
        Self::of(Extent::Domain)
    }

    /// The seeds' folders and what lies below them. A last segment without a dot is a folder.
    pub fn prefix() -> Self {
        Self::of(Extent::Prefix)
    }

    /// Every host. With [`include`](Self::include), this is a scope by pattern alone.
    pub fn any() -> Self {
        Self::of(Extent::Any)
    }

    fn of(extent: Extent) -> Self {
        Self {
            extent,
            ..Self::default()
        }
    }

    /// Narrows the scope to URLs in which this regex, or another included one, finds a match.
    ///
    /// # Errors
    ///
    /// If the regex is not valid.
    pub fn include(mut self, pattern: &str) -> Result<Self, Error> {
        self.include.push(compile("include", pattern)?);
        Ok(self)
    }

    /// Leaves out URLs in which this regex finds a match.
    ///
    /// # Errors
    ///
    /// If the regex is not valid.
    pub fn exclude(mut self, pattern: &str) -> Result<Self, Error> {
        self.exclude.push(compile("exclude", pattern)?);
        Ok(self)
    }

    pub(crate) fn add_seed(&mut self, seed: &Url) {
        let folders = self.roots.entry(self.root(seed).to_owned()).or_default();
        if self.extent == Extent::Prefix {
            let (parent, last) = seed.path().rsplit_once('/').unwrap_or_default();
            let folder = if last.is_empty() || last.contains('.') {
                parent
            } else {
                seed.path()
            };
            folders.push(folder.to_owned());
        }
    }

    pub(crate) fn add_twin(&mut self, seed: &Url, twin: &Url) {
        if !self.roots.contains_key(self.root(seed)) {
            self.add_seed(seed);
        }
        let folders = self.roots.get(self.root(seed)).cloned().unwrap_or_default();
        let known = self.roots.entry(self.root(twin).to_owned()).or_default();
        known.extend(folders);
        known.sort_unstable();
        known.dedup();
    }

    /// The name that all hosts of one site share.
    pub(crate) fn root<'a>(&self, url: &'a Url) -> &'a str {
        match (self.extent, url.host()) {
            (Extent::Domain, Some(Host::Domain(name))) => psl::domain_str(name).unwrap_or(name),
            _ => authority(url),
        }
    }

    pub(crate) fn has_host(&self, url: &Url) -> bool {
        self.extent == Extent::Any || self.roots.contains_key(self.root(url))
    }

    pub(crate) fn check(&self, url: &Url) -> Result<(), Skip> {
        self.check_seed(url)?;
        let is_included = self.include.is_empty()
            || self
                .include
                .iter()
                .any(|pattern| pattern.is_match(url.as_str()));
        if is_included {
            Ok(())
        } else {
            Err(Skip::OutOfScope)
        }
    }

    /// Where a seed may redirect to. Like the seed, that need not match an included pattern.
    pub(crate) fn check_seed(&self, url: &Url) -> Result<(), Skip> {
        let holds = |folder: &String| {
            let rest = url.path().strip_prefix(folder.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let inside = match self.extent {
            Extent::Prefix => self
                .roots
                .get(self.root(url))
                .is_some_and(|folders| folders.iter().any(holds)),
            _ => self.has_host(url),
        };
        let matches = |pattern: &Regex| pattern.is_match(url.as_str());
        if !inside {
            Err(Skip::OutOfScope)
        } else if self.exclude.iter().any(matches) {
            Err(Skip::Excluded)
        } else {
            Ok(())
        }
    }
}

fn compile(setting: &'static str, pattern: &str) -> Result<Regex, Error> {
    Regex::new(pattern).map_err(|error| {
        // The lines above the last draw the pattern.
        let message = error.to_string();
        let cause = message
            .lines()
            .next_back()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        Error::Setting {
            name: setting,
            problem: format!("{pattern} is not a valid regex: {cause}"),
            source: Some(Box::new(error)),
        }
    })
}

/// Whether two URLs name one site, but for `www.` or the step up to HTTPS.
pub(crate) fn are_twins(from: &Url, to: &Url) -> bool {
    fn bare(url: &Url) -> Option<&str> {
        url.host_str()
            .map(|host| host.strip_prefix("www.").unwrap_or(host))
    }
    bare(from) == bare(to)
        && (from.port() == to.port() || (from.scheme(), to.scheme()) == ("http", "https"))
}

/// Judges URLs by their spelling, before anything is fetched. A closure `|url: &Url| -> bool` is one.
pub trait UrlFilter: Send + Sync {
    /// Whether a link in scope is fetched. Seeds are not asked about.
    fn follows(&self, url: &Url) -> bool;

    /// Whether the page may be relevant. If not, it gets no verdict and serves only for its links.
    fn classifies(&self, _url: &Url) -> bool {
        true
    }
}

impl<F: Fn(&Url) -> bool + Send + Sync> UrlFilter for F {
    fn follows(&self, url: &Url) -> bool {
        self(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(mut scope: Scope, seed: &str, url: &str) -> bool {
        scope.add_seed(&seed.parse().unwrap());
        scope.check(&url.parse().unwrap()).is_ok()
    }

    #[test]
    fn a_host_is_its_name_and_port() {
        assert!(holds(Scope::host(), "http://a.test/x", "https://a.test/y"));
        assert!(!holds(Scope::host(), "http://a.test/", "http://a.test:81/"));
        assert!(!holds(Scope::host(), "http://a.test/", "http://b.a.test/"));
    }

    #[test]
    fn a_domain_ends_at_the_public_suffix_and_an_address_has_none() {
        assert!(holds(
            Scope::domain(),
            "http://www.example.co.uk/",
            "http://cs.example.co.uk/"
        ));
        assert!(!holds(
            Scope::domain(),
            "http://example.co.uk/",
            "http://other.co.uk/"
        ));
        assert!(!holds(
            Scope::domain(),
            "http://127.0.0.1/",
            "http://127.1.0.1/"
        ));
    }

    #[test]
    fn a_prefix_ends_at_a_slash() {
        for seed in [
            "http://a.test/docs",
            "http://a.test/docs/",
            "http://a.test/docs/index.html",
        ] {
            assert!(holds(Scope::prefix(), seed, "http://a.test/docs/x/y"));
            assert!(!holds(Scope::prefix(), seed, "http://a.test/docs-old/x"));
        }
    }

    #[test]
    fn patterns_narrow_the_scope() {
        let scope = || {
            Scope::any()
                .include("/people/")
                .unwrap()
                .exclude(r"\?print")
                .unwrap()
        };
        assert!(holds(scope(), "http://a.test/", "http://b.test/people/kim"));
        assert!(!holds(scope(), "http://a.test/", "http://a.test/news/"));
        assert!(!holds(
            scope(),
            "http://a.test/",
            "http://a.test/people/kim?print"
        ));
    }

    #[test]
    fn twins_differ_by_www_or_https_only() {
        let twins = |from: &str, to: &str| are_twins(&from.parse().unwrap(), &to.parse().unwrap());
        assert!(twins("http://a.test/", "https://www.a.test/"));
        assert!(twins("http://www.a.test:8080/", "https://a.test:8443/"));
        assert!(!twins("http://a.test/", "http://a.test:81/"));
        assert!(!twins("http://a.test/", "http://shop.a.test/"));
    }
}
