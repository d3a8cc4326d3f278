//! An agent's work: it holds topics, and visits the URLs of a batch.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use focused_crawler::fetch::{FetchError, Purpose, Request, Response};
use focused_crawler::visit::{Link, Visit};
use focused_crawler::{LocalVisitor, Relevance, Url};
use tokio::time::Instant;
use xxhash_rust::xxh3::Xxh3;

use super::activity::{Activity, Observer};
use super::index::{Entry, Index};
use super::polite::{Pace, PoliteSite, Rules};
use crate::Topic;
use crate::live::protocol::{Batch, FULL_REPLY_BYTES, File, Reply, Wanted};
use crate::live::{Site, lock};
use crate::report::{Report, json};
use crate::units::duration;

/// The topic that was used longest ago makes room for a new one.
const MAX_TOPICS: usize = 8;
/// A batch is cut short after this long, so that a slow site does not look like a dead agent.
const BATCH_TIME: Duration = Duration::from_secs(10);
/// The index of crawls that name no topic.
const EVERYTHING: &str = "everything";

pub enum Failure {
    UnknownTopic,
    NoRobots(FetchError),
}

struct Subject {
    id: String,
    reader: LocalVisitor,
    index: Mutex<Index>,
}

pub struct Resident {
    site: PoliteSite,
    /// The latest used is last.
    subjects: Mutex<Vec<Arc<Subject>>>,
    folder: Option<PathBuf>,
    observer: Observer,
}

impl Resident {
    pub fn new(site: PoliteSite, folder: Option<PathBuf>, observer: Observer) -> Self {
        Self {
            site,
            subjects: Mutex::default(),
            folder,
            observer,
        }
    }

    pub fn site(&self) -> &Site {
        self.site.site()
    }

    pub fn learn(&self, topic: Topic) {
        let (id, name) = (topic.id().to_owned(), topic.fingerprint());
        let subject = self.find(&id).unwrap_or_else(|| {
            self.add(id, LocalVisitor::new(self.site.fetcher()).relevance(topic))
        });
        let indexed = lock(&subject.index).len();
        (self.observer)(&Activity::Topic { name, indexed });
    }

    /// Reports on the batch's first URLs: all of them, unless time or room runs out, or the site
    /// asks for a pause.
    pub async fn visit(&self, batch: Batch) -> Result<Reply, Failure> {
        let subject = match &batch.topic {
            Some(id) => self.find(id).ok_or(Failure::UnknownTopic)?,
            None => self.find(EVERYTHING).unwrap_or_else(|| {
                self.add(
                    EVERYTHING.to_owned(),
                    LocalVisitor::new(self.site.fetcher()),
                )
            }),
        };
        let pace = Pace {
            delay: duration(batch.delay),
            deadline: Instant::now() + BATCH_TIME,
        };
        let (mut reply, mut bytes) = (Reply::default(), 0);
        for wanted in batch.urls {
            let visit = if self.site().contains(&wanted.url) {
                match self
                    .site
                    .rules(&wanted.url, wanted.file == Some(File::Robots), pace)
                    .await
                {
                    Ok(rules) => {
                        self.visit_one(&wanted, &rules, &subject, pace, &mut reply)
                            .await
                    }
                    Err(FetchError::Deferred) => break,
                    Err(error) => return Err(Failure::NoRobots(error)),
                }
            } else {
                Err(FetchError::Other(format!(
                    "the agent visits only {}",
                    self.site()
                )))
            };
            let report = match visit {
                Ok(visit) if wanted.file.is_some() => Report::of_file(visit),
                Ok(visit) => Report::of_page(visit, batch.links),
                Err(FetchError::Deferred) => break,
                Err(error) => Report {
                    error: Some(error),
                    ..Report::default()
                },
            };
            bytes += json(&report).len() + report.length.unwrap_or(0);
            let is_ailing = matches!(report.visit.status, 429 | 500..)
                || matches!(
                    report.error,
                    Some(FetchError::Connection(_) | FetchError::Timeout)
                );
            reply.reports.push(report);
            if is_ailing || bytes >= FULL_REPLY_BYTES || Instant::now() >= pace.deadline {
                break;
            }
        }
        Ok(reply)
    }

    async fn visit_one(
        &self,
        wanted: &Wanted,
        rules: &Rules,
        subject: &Subject,
        pace: Pace,
        tally: &mut Reply,
    ) -> Result<Visit, FetchError> {
        let link = Link::new(wanted.url.clone());
        let url = link
            .written
            .and_then(|url| url.parse().ok())
            .unwrap_or(link.url);
        if let Some(file) = wanted.file {
            let request = Request::get(url).with_purpose(Purpose::Sitemap);
            let response = match file {
                File::Robots => rules.response.clone(),
                File::Sitemap => self.site.fetch(request.clone(), rules, pace).await?,
            };
            return Ok(subject.reader.read(&request, response));
        }

        let known = lock(&subject.index).get(&url);
        // The index keeps no bodies, so it cannot stand in for a page that must go home.
        let stays = |entry: &&Entry| entry.visit.verdict.is_some_and(|verdict| !verdict.relevant);
        let crawl_has_it = wanted.etag.is_some() || wanted.modified.is_some();
        let request = match known
            .as_ref()
            .filter(stays)
            .map(|entry| &entry.visit.headers)
        {
            Some(headers) if !crawl_has_it => {
                conditional(url.clone(), headers.get("etag"), headers.modified_since())
            }
            _ => conditional(
                url.clone(),
                wanted.etag.as_deref(),
                wanted.modified.as_deref(),
            ),
        };
        let response = self.site.fetch(request.clone(), rules, pace).await?;
        let hash = hash_of(&response);
        match known {
            _ if response.status == 304 && crawl_has_it => {
                tally.reused += 1;
                Ok(subject.reader.read(&request, response))
            }
            Some(Entry { visit, .. }) if response.status == 304 => {
                tally.reused += 1;
                Ok(visit)
            }
            Some(Entry {
                hash: known,
                mut visit,
                ..
            }) if known == hash => {
                tally.reused += 1;
                (visit.headers, visit.body) = (response.headers, response.body);
                visit.set_cookie = visit.headers.remove("set-cookie");
                Ok(visit)
            }
            _ => {
                let entry = Entry {
                    url,
                    hash,
                    visit: subject.reader.read(&request, response),
                };
                if entry.visit.is_page {
                    tally.computed += 1;
                    let kept = lock(&subject.index).insert(&entry);
                    kept.unwrap_or_else(|error| {
                        (self.observer)(&Activity::IndexFailed(error.to_string()))
                    });
                }
                Ok(entry.visit)
            }
        }
    }

    fn find(&self, id: &str) -> Option<Arc<Subject>> {
        let mut subjects = lock(&self.subjects);
        let place = subjects.iter().position(|subject| subject.id == id)?;
        subjects[place..].rotate_left(1);
        subjects.last().cloned()
    }

    fn add(&self, id: String, reader: LocalVisitor) -> Arc<Subject> {
        let mut subjects = lock(&self.subjects);
        if let Some(added_meanwhile) = subjects.iter().find(|subject| subject.id == id) {
            return Arc::clone(added_meanwhile);
        }
        let opened = self
            .folder
            .as_ref()
            .map(|folder| Index::open(&folder.join(format!("{id}.jsonl"))));
        let index = opened
            .transpose()
            .inspect_err(|error| (self.observer)(&Activity::IndexFailed(error.to_string())));
        let subject = Arc::new(Subject {
            id,
            reader,
            index: Mutex::new(index.ok().flatten().unwrap_or_default()),
        });
        if subjects.len() == MAX_TOPICS {
            subjects.remove(0);
        }
        subjects.push(Arc::clone(&subject));
        subject
    }
}

fn conditional(url: Url, etag: Option<&str>, modified: Option<&str>) -> Request {
    let conditions = [("if-none-match", etag), ("if-modified-since", modified)];
    let given = conditions
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    given.fold(Request::get(url), |request, (name, value)| {
        request.with_header(name, value)
    })
}

fn hash_of(response: &Response) -> u64 {
    let mut hasher = Xxh3::new();
    let telling = response
        .headers
        .iter()
        .filter(|(name, _)| matches!(*name, "content-type" | "x-robots-tag"));
    hasher.update(&json(&(response.status, telling.collect::<Vec<_>>())));
    hasher.update(response.body.as_deref().unwrap_or_default());
    hasher.digest()
}
