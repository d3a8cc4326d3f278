//! A crawl that resumes with another extractor.

use focused_crawler::store::MemoryStore;
use focused_crawler::visit::Extraction;
use focused_crawler::{Extractor, Page};

use crate::server::Reply;
use crate::support::{crawl, mock, records, resume};

fn site(path: &str) -> Reply {
    Reply::page(path, (0..30).map(|number| format!("/{number}")))
}

fn naming(field: &'static str) -> impl Fn(&Page) -> Extraction {
    move |page| {
        let mut found = Extraction::default();
        found
            .fields
            .insert(field.to_owned(), vec![page.title().to_owned()]);
        found
    }
}

struct Named(&'static str);

impl Extractor for Named {
    fn extract(&self, page: &Page) -> Extraction {
        naming(self.0)(page)
    }

    fn fingerprint(&self) -> String {
        self.0.to_owned()
    }
}

fn fields(store: &MemoryStore) -> Vec<String> {
    let records = records(&mut store.clone()).into_iter();
    records
        .flat_map(|record| record.visit.extraction.fields.into_keys())
        .collect()
}

#[test]
fn old_and_new_records_are_never_mixed() {
    for is_named in [true, false] {
        let extractor = |field| -> Box<dyn Extractor> {
            if is_named {
                Box::new(Named(field))
            } else {
                Box::new(naming(field))
            }
        };
        let first = crawl(mock(site).extractor(extractor("old")).max_pages(10));
        let second = resume(
            mock(site).extractor(extractor("new")).max_pages(20),
            &first.store,
        );
        assert_eq!(fields(&first.store), ["new"; 20]);
        assert_eq!(second.summary.progress().requests, 1 + 10);
        resume(mock(site), &first.store);
        resume(mock(site).extractor(extractor("new")), &first.store);
        assert_eq!(fields(&first.store), ["new"; 31]);
    }
}

#[test]
fn pages_without_bodies_are_fetched_again_once() {
    let run = |field, store: &MemoryStore| {
        let builder = mock(site).keep_bodies(false).extractor(Named(field));
        resume(builder, store).summary.progress().requests
    };
    let store = MemoryStore::new();
    assert_eq!(
        ["old", "old", "new", "new"].map(|field| run(field, &store)),
        [32, 0, 32, 0]
    );
    assert_eq!(fields(&store), ["new"; 31]);
}
