//! Telling which page a link leads to.

use page_features::Url;

/// A hash that the spellings of one URL share: either scheme, with or without `www.` and `index.html`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Address(pub u64);

impl Address {
    pub fn of(url: &Url) -> Self {
        let path = url.path().replace("%7E", "~").replace("%7e", "~");
        let folder = ["index.html", "index.htm", "index.php"]
            .iter()
            .find_map(|name| path.strip_suffix(name));
        let parts = [
            url.host_str()
                .unwrap_or_default()
                .trim_start_matches("www."),
            folder.unwrap_or(&path).trim_end_matches('/'),
            url.query().unwrap_or_default(),
        ];
        Self(parts.into_iter().fold(0xCBF2_9CE4_8422_2325, hash))
    }
}

/// FNV-1a, going on from an earlier hash.
pub(crate) fn hash(earlier: u64, text: &str) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    text.bytes().chain([0]).fold(earlier, mix)
}

/// The host's last two labels. It errs towards calling two sites one, which costs only time.
pub(crate) fn site(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.rmatch_indices('.')
        .nth(1)
        .map_or(host, |(dot, _)| &host[dot + 1..])
}
