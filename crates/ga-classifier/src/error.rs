use std::io;
use std::path::PathBuf;

pub(crate) const MAX_LABELS: usize = 256;

/// Why a model could not be trained, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The training set is empty.
    #[error("there are no pages to train on")]
    NoPages,
    /// No page has a label, and the method needs some.
    #[error("no page has a label")]
    NoLabels,
    /// Every labelled page has this one label, and there are too few unlabelled pages to stand for the rest.
    #[error(
        "every labelled page has the label {0:?}; label some pages of another kind too, as \"other\" for example, or add ten or more pages without a label"
    )]
    OneLabel(String),
    /// There are more labels than [`TrainingSet::MAX_LABELS`](crate::TrainingSet::MAX_LABELS).
    #[error("there are {0} different labels, and the limit is {MAX_LABELS}")]
    TooManyLabels(usize),
    /// A label was asked for that the model or the training set lacks.
    #[error("there is no label {label:?}; the labels are {}", known.join(", "))]
    #[non_exhaustive]
    UnknownLabel {
        /// The label that was asked for.
        label: String,
        /// The labels that there are.
        known: Vec<String>,
    },
    /// The classic method was given a training set without term lists.
    #[error("the classic method needs at least one term list")]
    NoTermLists,
    /// The classic method found no listed term in the pages.
    #[error("no term of the term lists occurs in any zone of the pages")]
    NoTermsFound,
    /// The winning [`Tuning`](crate::Tuning) does not fit its [`Space`](crate::Space).
    #[error(
        "the evolved tuning must have one finite weight per group and one finite bias per label"
    )]
    Tuning,
    /// The search was set up wrongly.
    #[error(transparent)]
    Search(#[from] ga_core::Error),
    /// The worker threads could not be started.
    #[error("cannot start threads: {0}")]
    Threads(String),
    /// The text is not a model, or a damaged one.
    #[error("not a usable model: {0}")]
    Format(String),
    /// The model has a later format version than this library reads.
    #[error(
        "the model has format version {0}, which is newer than this program reads; upgrade the program, or train the model again"
    )]
    NewerVersion(u64),
    /// The model was trained with the custom extractor of this name, and was not loaded with it.
    #[error(
        "the model was trained with the custom feature extractor {0:?}, and only a program that has it can load the model"
    )]
    NeedsExtractor(String),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Something is wrong with a model's file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        #[source]
        cause: Box<Error>,
    },
}
