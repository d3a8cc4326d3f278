//! The traits, for parts that are boxed or shared.
//!
//! Only a `Box<dyn Trait>` is covered, since a boxed closure is a closure already.

use std::io;
use std::sync::{Arc, Mutex};

use page_features::Page;
use url::Url;

use crate::fetch::{FetchError, Request, Response, lock};
use crate::policy::{Candidate, Observation, Rescore};
use crate::visit::{Extraction, Link, Visit};
use crate::{BoxFuture, Extractor, Fetcher, LinkPolicy, Relevance, UrlFilter, Verdict, Visitor};

/// Implements a trait for `Arc<T>` and `Box<dyn Trait>` by calling what they point to.
macro_rules! forward {
    ($name:ident { $(fn $method:ident<$life:lifetime>($($argument:ident: $kind:ty),*) -> $result:ty;)* }) => {
        impl<T: $name + ?Sized> $name for Arc<T> {
            $(fn $method<$life>(&$life self, $($argument: $kind),*) -> $result {
                (**self).$method($($argument),*)
            })*
        }

        impl $name for Box<dyn $name> {
            $(fn $method<$life>(&$life self, $($argument: $kind),*) -> $result {
                (**self).$method($($argument),*)
            })*
        }
    };
}

forward!(Fetcher {
    fn fetch<'a>(request: &'a Request) -> BoxFuture<'a, Result<Response, FetchError>>;
    fn runs_scripts<'a>() -> bool;
    fn is_signed_in<'a>(url: &Url) -> bool;
    fn seed_moved<'a>(seed: &Url, twin: &Url) -> ();
    fn keep_cookie<'a>(url: &Url, cookie: &str) -> ();
});

forward!(Visitor {
    fn visit<'a>(request: &'a Request) -> BoxFuture<'a, Result<Visit, FetchError>>;
    fn visit_batch<'a>(requests: &'a [Request]) -> BoxFuture<'a, Vec<Result<Visit, FetchError>>>;
    fn batch_size<'a>(host: &str) -> Option<usize>;
    fn fingerprint<'a>() -> Option<String>;
    fn page_extractor<'a>() -> Option<&'a dyn Extractor>;
    fn runs_scripts<'a>() -> bool;
    fn is_signed_in<'a>(url: &Url) -> bool;
    fn seed_moved<'a>(seed: &Url, twin: &Url) -> ();
    fn search_terms<'a>() -> Vec<String>;
});

forward!(Relevance {
    fn judge<'a>(page: &Page) -> Verdict;
    fn weigh_links<'a>(page: &Page, links: &mut [Link]) -> ();
    fn search_terms<'a>() -> Vec<String>;
    fn fingerprint<'a>() -> String;
});

forward!(Extractor {
    fn extract<'a>(page: &Page) -> Extraction;
    fn fingerprint<'a>() -> String;
});

forward!(UrlFilter {
    fn follows<'a>(url: &Url) -> bool;
    fn classifies<'a>(url: &Url) -> bool;
});

/// The methods of a policy that `$policy` reaches from `$this`.
macro_rules! forward_policy {
    ($this:ident => $policy:expr) => {
        fn observe(&mut $this, page: &Observation<'_>, rescore: &mut Rescore) {
            $policy.observe(page, rescore);
        }

        fn see_url(&mut $this, link: Candidate, url: &str) {
            $policy.see_url(link, url);
        }

        fn priority(&$this, link: Candidate) -> f32 {
            $policy.priority(link)
        }

        fn saved_format(&$this) -> Option<String> {
            $policy.saved_format()
        }

        fn save(&$this, out: &mut dyn io::Write) -> io::Result<()> {
            $policy.save(out)
        }

        fn load(&mut $this, saved: &mut dyn io::Read) -> io::Result<()> {
            $policy.load(saved)
        }
    };
}

impl<P: LinkPolicy + ?Sized> LinkPolicy for Box<P> {
    forward_policy!(self => **self);
}

/// Keep a clone to look at the policy while the crawl runs, or afterwards.
impl<P: LinkPolicy + ?Sized> LinkPolicy for Arc<Mutex<P>> {
    forward_policy!(self => lock(self));
}
