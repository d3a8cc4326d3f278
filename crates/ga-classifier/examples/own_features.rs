//! A feature extractor of one's own: the standard features, and whether a page gives a phone number.

mod campus;

use ga_classifier::{Featurizer, Model, Trainer};
use page_features::{FeatureExtractor, Features, Group, Page, StandardExtractor};

const CONTACT: Group = Group::new("contact");

#[derive(Default)]
struct WithPhones(StandardExtractor);

impl FeatureExtractor for WithPhones {
    fn page_features(&self, page: &Page, features: &mut Features) {
        self.0.page_features(page, features);
        let is_phone =
            |word: &str| word.contains('-') && word.bytes().filter(u8::is_ascii_digit).count() >= 7;
        let has_phone = page.text().split_whitespace().any(is_phone);
        features.add(CONTACT, if has_phone { "phone" } else { "no phone" });
    }
}

fn main() -> campus::Result<()> {
    let featurizer = Featurizer::custom("with-phones", WithPhones::default());
    let json = Trainer::new()
        .train(&campus::training_set(featurizer.clone())?)?
        .to_json();

    // The file names the extractor, and cannot hold its code.
    let model = Model::from_json_with(&json, featurizer)?;
    let page = campus::page("<h1>Ada Quill</h1><p>Papers. 555-0142")?;
    let label = model.classify(&page).label();
    println!("{label}");
    for reason in model.explain(&page, label, 5)? {
        println!("  {reason:30} {:+.2}", reason.weight());
    }
    Ok(())
}
