//! What went wrong in a run that nevertheless came to its end.

use std::fmt;

/// Something that the user should know of a run. It displays as a sentence that names an example.
///
/// ```
/// let summary = focused_crawler::Crawler::builder().build()?.run()?;
/// for warning in summary.warnings() {
///     eprintln!("warning: {warning}");
/// }
/// assert!(!summary.warnings().iter().any(|warning| warning.is_failure));
/// # Ok::<(), focused_crawler::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// How many URLs or hosts it is about.
    pub count: u64,
    /// One of them.
    pub example: String,
    /// What the site answered, if the kind does not say it all.
    pub detail: String,
    /// Whether the run has failed at what it was to do, so that a script should not go on as if
    /// the crawl were current and complete.
    pub is_failure: bool,
}

/// The kinds of [`Warning`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A seed redirects to a host that does not get its cookie or login.
    CredentialsNotSent,
    /// A signed-in crawl was asked to sign in. The next run asks for those URLs again.
    SessionEnded,
    /// A host refuses even pages that it gave before, and is left to the next run.
    Blocked,
    /// Stored pages were left as they are, since what came in their place was not they.
    NotRefreshed,
    /// Every page is empty until its scripts have run.
    ScriptShells,
    /// Most URLs gave one and the same page.
    ManyCopies,
    /// Pages hold bytes that their charsets lack.
    UndecodableBytes,
    /// Pages' compressed bodies stopped before their ends.
    CutOff,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, detail: &str, example: &str) -> Self {
        Self {
            kind,
            count: 0,
            example: example.to_owned(),
            detail: detail.to_owned(),
            is_failure: false,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            count,
            example,
            detail,
            ..
        } = self;
        let some = |things: &str| match count {
            1 => example.clone(),
            _ => format!("{count} {things}, such as {example},"),
        };
        match self.kind {
            WarningKind::CredentialsNotSent => write!(
                f,
                "the seed {example} redirects to {detail}, which does not get its cookie or login"
            ),
            WarningKind::SessionEnded => write!(
                f,
                "the session seems to have ended: {} asked to sign in",
                some("URLs")
            ),
            WarningKind::Blocked => write!(
                f,
                "{} refused every request ({detail}); the rest is left to the next run",
                some("hosts")
            ),
            WarningKind::NotRefreshed => write!(f, "{} stayed as stored: {detail}", some("pages")),
            WarningKind::ScriptShells => write!(
                f,
                "{} had no content but what scripts would build",
                some("pages")
            ),
            WarningKind::ManyCopies => write!(
                f,
                "{count} URLs gave the very same page as {example}, which may be a notice in place of their own"
            ),
            WarningKind::UndecodableBytes => write!(
                f,
                "{} had bytes that the declared charset (or else UTF-8) lacks; they read as \u{fffd}",
                some("pages")
            ),
            WarningKind::CutOff => write!(
                f,
                "{} came cut off, so the end may be missing",
                some("pages")
            ),
        }
    }
}
