mod agent;
mod crawl;
mod failures;
mod sources;
mod support;
