//! Which URLs a run's settings let in.

use url::Url;

use super::entry::Entry;
use crate::settings::Settings;
use crate::store::{Skip, Source, Trap};
use crate::{Scope, UrlFilter, sign_in, traps};

const MAX_HOPS: u8 = 10;
/// Sorted. A file of another type is asked for, and dropped once its headers show it is no page.
const FILE_TYPES: [&str; 43] = [
    "7z", "apk", "avi", "avif", "bmp", "bz2", "css", "deb", "dmg", "doc", "docx", "eps", "exe",
    "flac", "gif", "gz", "ico", "iso", "jar", "jpeg", "jpg", "mov", "mp3", "mp4", "mpg", "ogg",
    "pdf", "png", "ppt", "pptx", "ps", "rar", "svg", "tar", "tgz", "tif", "tiff", "wav", "webm",
    "webp", "xls", "xlsx", "zip",
];

pub(crate) struct Rules {
    pub scope: Scope,
    pub filter: Option<Box<dyn UrlFilter>>,
    pub max_depth: Option<u32>,
    pub trap_limit: u32,
    pub is_signed_in: bool,
    /// Calendars are followed to a few years beyond it.
    pub this_year: u64,
    /// Equal for rules that let in the same URLs. A filter of the user's own cannot be compared.
    pub fingerprint: Option<String>,
    sitemaps: bool,
    max_segment_repeats: usize,
}

impl Rules {
    pub fn new(
        settings: &Settings,
        filter: Option<Box<dyn UrlFilter>>,
        is_signed_in: bool,
        this_year: u64,
    ) -> Self {
        let Settings {
            ref scope,
            max_depth,
            sitemaps,
            max_segment_repeats,
            trap_limit,
            ..
        } = *settings;
        let all = (
            scope,
            max_depth,
            sitemaps,
            max_segment_repeats,
            is_signed_in,
        );
        Self {
            fingerprint: filter.is_none().then(|| format!("{all:?}")),
            scope: scope.clone(),
            filter,
            max_depth,
            trap_limit,
            is_signed_in,
            this_year,
            sitemaps,
            max_segment_repeats,
        }
    }

    /// Why a URL that was found in this way is refused, if it is.
    pub fn judge(&self, url: &Url, found: &Entry) -> Option<Skip> {
        let is_too_deep = |depth| self.max_depth.is_some_and(|limit| depth > limit);
        if found.trail.hops > MAX_HOPS {
            Some(Skip::Trap(Trap::Redirects))
        } else if found.source == Source::Seed {
            None
        } else if found.source == Source::SeedRedirect {
            self.scope.check_seed(url).err()
        } else if found.source == Source::SitemapFile {
            if !self.scope.has_host(url) {
                Some(Skip::OutOfScope)
            } else if !self.sitemaps && !found.trail.is_seed_sitemap {
                Some(Skip::FileType)
            } else {
                is_too_deep(1).then_some(Skip::TooDeep)
            }
        } else if let Err(skip) = self.scope.check(url) {
            Some(skip)
        } else if self.is_signed_in && sign_in::is_sign_out_url(url) {
            Some(Skip::SignOut)
        } else if is_file(url) || url.path() == "/robots.txt" {
            Some(Skip::FileType)
        } else if let Err(trap) = traps::check_shape(url, self.max_segment_repeats) {
            Some(Skip::Trap(trap))
        } else if self
            .filter
            .as_ref()
            .is_some_and(|filter| !filter.follows(url))
        {
            Some(Skip::Filtered)
        } else {
            is_too_deep(found.depth).then_some(Skip::TooDeep)
        }
    }

    /// Whether the page may get a verdict.
    pub fn classifies(&self, url: &Url) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| filter.classifies(url))
    }
}

fn is_file(url: &Url) -> bool {
    let extension = url
        .path()
        .rsplit_once('.')
        .map(|(_, extension)| extension)
        .filter(|extension| extension.len() <= 4);
    extension.is_some_and(|extension| {
        let lower = || extension.bytes().map(|byte| byte.to_ascii_lowercase());
        FILE_TYPES
            .binary_search_by(|known| known.bytes().cmp(lower()))
            .is_ok()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_file_types_are_sorted_for_the_search() {
        assert!(super::FILE_TYPES.is_sorted());
    }
}
