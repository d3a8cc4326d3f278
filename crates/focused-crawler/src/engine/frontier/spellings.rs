//! How pages wrote the URLs that the crawl knows by other keys.

use foldhash::HashMap;

use crate::policy::UrlId;

/// Throughout, a spelling of `None` is the key itself.
#[derive(Debug, Default)]
pub(super) struct Spellings {
    pub written: HashMap<UrlId, Box<str>>,
    /// A second one of a queued URL, in case robots.txt forbids the first.
    spare: HashMap<UrlId, Option<Box<str>>>,
}

impl Spellings {
    pub fn get(&self, id: UrlId) -> Option<&str> {
        self.written.get(&id).map(|written| &**written)
    }

    /// Says whether that is a change.
    pub fn set(&mut self, id: UrlId, spelling: Option<&str>) -> bool {
        let is_change = self.get(id) != spelling;
        match spelling {
            Some(spelling) if is_change => drop(self.written.insert(id, spelling.into())),
            None if is_change => drop(self.written.remove(&id)),
            _ => {}
        }
        is_change
    }

    /// The key itself is the best spare, as rules mostly forbid what it leaves out.
    pub fn add_spare(&mut self, id: UrlId, spelling: Option<&str>) {
        if self.get(id) != spelling && (spelling.is_none() || !self.spare.contains_key(&id)) {
            self.spare.insert(id, spelling.map(Box::from));
        }
    }

    pub fn drop_spare(&mut self, id: UrlId) {
        self.spare.remove(&id);
    }

    /// Says whether there was one.
    pub fn use_spare(&mut self, id: UrlId) -> bool {
        let spare = self.spare.remove(&id);
        spare.is_some_and(|spare| self.set(id, spare.as_deref()))
    }
}
