//! One request of a probed form.

use bytes::Bytes;
use page_features::Submission;
use url::Url;

use crate::fetch::Request;

/// One request.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub url: Url,
    /// The type and body of a POST.
    pub body: Option<(String, Bytes)>,
    /// It loads the form's page, and no results.
    pub loads_form: bool,
    pub referer: Option<Url>,
    pub redirects: u8,
}

impl Step {
    pub fn request(&self) -> Request {
        let request = match &self.body {
            Some((content_type, body)) => {
                Request::post(self.url.clone(), content_type, body.clone())
            }
            None => Request::get(self.url.clone()),
        };
        // Frameworks check these against forgery. A browser keeps the path from other origins.
        let Some(referer) = &self.referer else {
            return request;
        };
        let (origin, is_own) = (
            referer.origin().ascii_serialization(),
            referer.origin() == self.url.origin(),
        );
        let request =
            request.with_header("referer", if is_own { referer.as_str() } else { &origin });
        match self.body {
            Some(_) => request.with_header("origin", &origin),
            None => request,
        }
    }

    pub(super) fn get(url: Url, referer: Option<&Url>) -> Self {
        Self {
            url,
            body: None,
            loads_form: false,
            referer: referer.cloned(),
            redirects: 0,
        }
    }

    pub(super) fn submit(submission: &Submission, referer: &Url) -> Self {
        let body = submission.body();
        Self {
            body: body.map(|(kind, bytes)| (kind.to_owned(), Bytes::copy_from_slice(bytes))),
            ..Self::get(submission.url().clone(), Some(referer))
        }
    }
}
