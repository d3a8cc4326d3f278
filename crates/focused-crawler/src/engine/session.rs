//! Notices when a signed-in crawl is asked to sign in.

use foldhash::HashSet;
use url::Url;

use crate::policy::UrlId;
use crate::sign_in;
use crate::store::{Outcome, Record};

#[derive(Debug, Default)]
pub(super) struct Session {
    /// The URLs that asked to sign in, and the sign-in pages that URLs have led to.
    signed_out: HashSet<UrlId>,
    /// Those of them that are sign-in pages themselves, and so no loss.
    gates: HashSet<UrlId>,
    /// Each redirect with its target, which may turn out to be a sign-in page.
    redirects: Vec<(UrlId, UrlId)>,
}

impl Session {
    /// Looks at an answer, and says whether the site has asked to sign in instead of giving the page.
    pub fn watch(&mut self, id: UrlId, key: &Url, record: &Record) -> bool {
        let asks = !sign_in::is_sign_in_url(key)
            && match &record.outcome {
                Outcome::Redirect(target) => sign_in::is_sign_in_key(target),
                Outcome::HttpError => record.visit.status == 401,
                _ => record
                    .visit
                    .page
                    .as_deref()
                    .is_some_and(sign_in::is_sign_in_page),
            };
        if asks {
            self.signed_out.insert(id);
        } else {
            self.signed_out.remove(&id);
        }
        asks
    }

    /// A redirect's target that asks to sign in again in a later run does so for everyone.
    pub fn mark_as_gate(&mut self, id: UrlId) {
        self.gates.insert(id);
    }

    pub fn redirected(&mut self, from: UrlId, to: UrlId) {
        self.redirects.push((from, to));
    }

    /// The URLs that gave no page for want of a session, in the order in which they were found.
    pub fn lost(&mut self) -> Vec<UrlId> {
        // A redirect's target is mostly answered after it.
        for &(from, to) in self.redirects.iter().rev() {
            if self.signed_out.contains(&to) {
                self.signed_out.insert(from);
            }
        }
        let mut lost = Vec::from_iter(self.signed_out.difference(&self.gates).copied());
        lost.sort_unstable();
        lost
    }
}
