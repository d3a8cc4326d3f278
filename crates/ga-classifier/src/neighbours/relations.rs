//! Which pages are neighbours, and what each page's neighbours score.
//!
//! A list of `n` pages is summed once, and never expanded to its `n²` pairs.

use foldhash::HashMap;

use super::Position;

/// The ways to be a neighbour, as a model file names them.
pub(super) const RELATIONS: [&str; 8] = [
    "lists",
    "best-list",
    "anchor-words",
    "folder",
    "parent",
    "children",
    "links-in",
    "links-out",
];
pub(super) const LISTS: usize = 0;
pub(super) const BEST_LIST: usize = 1;

/// Imagined neighbours that score nothing, so that a few real ones say less than many.
const LIST_PRIOR: f32 = 3.0;
const BEST_LIST_PRIOR: f32 = 4.0;
const PRIOR: f32 = 0.5;
/// Smaller scores are left out, which keeps the work small when there are many labels.
const LEAST_SCORE: f32 = 0.01;

/// One page's neighbours: `relation × labels + label`, and their mean probability of that label.
pub(super) type Evidence = Vec<(usize, f32)>;

/// Pages by their numbers.
pub(crate) struct Relations {
    lists: Vec<Vec<usize>>,
    by_anchor_word: Vec<Vec<usize>>,
    folders: Vec<Vec<usize>>,
    /// A page, and the nearest one above it.
    parents: Vec<(usize, usize)>,
    /// A page, and one that it links to.
    links: Vec<(usize, usize)>,
}

impl Relations {
    /// Of several pages with one address, links lead to the first.
    pub fn new(pages: &[&Position]) -> Self {
        let (mut by_address, mut by_path) = (HashMap::default(), HashMap::default());
        for (number, page) in pages.iter().enumerate() {
            by_address.entry(page.address).or_insert(number);
            if let Some(&end) = page.path.last() {
                by_path.entry(end).or_insert(number);
            }
        }
        let (mut lists, mut words, mut folders) = (Vec::new(), Vec::new(), Vec::new());
        let (mut parents, mut links) = (Vec::new(), Vec::new());
        for (number, page) in pages.iter().enumerate() {
            for (list, target) in &page.links {
                if let Some(&target) = by_address.get(target) {
                    lists.push(((number, *list), target));
                    links.push((number, target));
                }
            }
            let anchor_words = page.anchor_words.iter();
            words.extend(
                anchor_words.filter_map(|(word, target)| Some((*word, *by_address.get(target)?))),
            );
            if let [above @ .., _] = &page.path[..] {
                folders.extend(
                    above
                        .last()
                        .map(|&folder| ((folder, page.is_index), number)),
                );
                // The home page is above every page, and so says nothing of any.
                let parent = above
                    .iter()
                    .skip(1)
                    .rev()
                    .find_map(|folder| by_path.get(folder));
                parents.extend(parent.map(|&parent| (number, parent)));
            }
        }
        links.sort_unstable();
        links.dedup();
        Self {
            lists: groups(lists),
            by_anchor_word: groups(words),
            folders: groups(folders),
            parents,
            links,
        }
    }

    /// For each page, the mean of one number over the others in its lists.
    pub fn list_means(&self, values: &[f32]) -> Vec<f32> {
        Table { values, width: 1 }.among(&self.lists, |_| 1.0, LIST_PRIOR)
    }

    /// `probabilities` has a row of `labels` numbers for each page.
    pub(super) fn evidence(&self, probabilities: &[f32], labels: usize) -> Vec<Evidence> {
        let table = Table {
            values: probabilities,
            width: labels,
        };
        // Together, a large group counts about as one neighbour.
        let shared = |size: usize| 1.0 / (size + 1) as f32;
        let (parents, links) = (self.parents.iter().copied(), self.links.iter().copied());
        let reversed = |(from, to)| (to, from);
        let relations: [&dyn Fn() -> Vec<f32>; RELATIONS.len()] = [
            &|| table.among(&self.lists, |_| 1.0, LIST_PRIOR),
            &|| table.best_among(&self.lists),
            &|| table.among(&self.by_anchor_word, shared, PRIOR),
            &|| table.among(&self.folders, shared, PRIOR),
            &|| table.along(parents.clone()),
            &|| table.along(parents.clone().map(reversed)),
            &|| table.along(links.clone().map(reversed)),
            &|| table.along(links.clone()),
        ];
        let mut evidence = vec![Evidence::new(); probabilities.len() / labels];
        for (relation, means) in relations.iter().enumerate() {
            for (evidence, means) in evidence.iter_mut().zip(means().chunks(labels)) {
                let scores = (relation * labels..).zip(means.iter().copied());
                evidence.extend(scores.filter(|&(_, score)| score >= LEAST_SCORE));
            }
        }
        evidence
    }
}

/// The pages that share each key, where they are several. A menu that every page repeats is one group.
fn groups<K: Ord>(mut members: Vec<(K, usize)>) -> Vec<Vec<usize>> {
    members.sort_unstable();
    members.dedup();
    let runs = members
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|run| run.len() > 1);
    let mut groups: Vec<Vec<usize>> = runs
        .map(|run| run.iter().map(|member| member.1).collect())
        .collect();
    groups.sort_unstable();
    groups.dedup();
    groups
}

/// A row of numbers for each page. Its methods return another.
struct Table<'a> {
    values: &'a [f32],
    width: usize,
}

impl Table<'_> {
    fn row(&self, page: usize) -> &[f32] {
        &self.values[page * self.width..][..self.width]
    }

    /// Calls `visit` with each member of each group, the group's size, and the sum of the other members' rows.
    fn for_each_member(&self, groups: &[Vec<usize>], mut visit: impl FnMut(usize, usize, &[f32])) {
        let (mut total, mut others) = (vec![0.0; self.width], vec![0.0; self.width]);
        for group in groups {
            total.fill(0.0);
            group
                .iter()
                .for_each(|&page| add(&mut total, 1.0, self.row(page)));
            for &page in group {
                others.copy_from_slice(&total);
                add(&mut others, -1.0, self.row(page));
                visit(page, group.len(), &others);
            }
        }
    }

    /// The mean over the other members of a page's groups, each with the `weight` of its group's size.
    fn among(&self, groups: &[Vec<usize>], weight: impl Fn(usize) -> f32, prior: f32) -> Vec<f32> {
        let (mut sums, mut counts) = (
            vec![0.0; self.values.len()],
            vec![prior; self.values.len() / self.width],
        );
        self.for_each_member(groups, |page, size, others| {
            add(&mut sums[page * self.width..], weight(size), others);
            counts[page] += weight(size) * (size - 1) as f32;
        });
        self.divided(sums, &counts)
    }

    /// In each column, the highest mean of any one of a page's groups.
    fn best_among(&self, groups: &[Vec<usize>]) -> Vec<f32> {
        let mut best = vec![0.0_f32; self.values.len()];
        self.for_each_member(groups, |page, size, others| {
            for (best, sum) in best[page * self.width..].iter_mut().zip(others) {
                *best = best.max(sum / ((size - 1) as f32 + BEST_LIST_PRIOR));
            }
        });
        best
    }

    /// The mean over the pages that a page is paired with.
    fn along(&self, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<f32> {
        let (mut sums, mut counts) = (
            vec![0.0; self.values.len()],
            vec![PRIOR; self.values.len() / self.width],
        );
        for (page, other) in pairs {
            add(&mut sums[page * self.width..], 1.0, self.row(other));
            counts[page] += 1.0;
        }
        self.divided(sums, &counts)
    }

    fn divided(&self, mut sums: Vec<f32>, counts: &[f32]) -> Vec<f32> {
        for (row, count) in sums.chunks_mut(self.width).zip(counts) {
            row.iter_mut().for_each(|sum| *sum /= count);
        }
        sums
    }
}

pub(super) fn add(sums: &mut [f32], factor: f32, values: &[f32]) {
    sums.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += factor * value);
}

#[cfg(test)]
mod tests {
    use page_features::Page;

    use super::*;

    #[test]
    fn each_relation_finds_its_own_neighbours() {
        let list = "<ul><li><a href=a/>Dr Ash</a><li><a href=b/>Dr Beech</a></ul><p><a href=/news.html>News</a>";
        let pages = [
            ("staff/", list),
            (
                "staff/a/index.html",
                "<a href=cv.html>CV</a><a href=https://elsewhere.test/news.html>News</a>",
            ),
            ("staff/b/", ""),
            ("staff/a/cv.html", ""),
            ("news.html", ""),
        ];
        let positions = pages.map(|(path, html)| {
            Position::of(
                &Page::from_html(format!("https://example.org/{path}").parse().unwrap(), html)
                    .unwrap(),
            )
        });
        // Each page is certain of a label of its own, so a label names the neighbour.
        let probabilities: Vec<f32> = (0..25).map(|cell| f32::from(cell % 6 == 0)).collect();
        let evidence = Relations::new(&positions.each_ref()).evidence(&probabilities, 5);
        let named: Vec<_> = evidence[1]
            .iter()
            .map(|&(row, score)| (RELATIONS[row / 5], row % 5, score))
            .collect();
        let expected = [
            ("lists", 2, 0.25),
            ("best-list", 2, 0.2),
            ("anchor-words", 2, 0.4),
            ("folder", 2, 0.4),
            ("parent", 0, 1.0 / 1.5),
            ("children", 3, 1.0 / 1.5),
            ("links-in", 0, 1.0 / 1.5),
            ("links-out", 3, 1.0 / 1.5),
        ];
        assert_eq!(named.len(), expected.len());
        for (found, expected) in named.into_iter().zip(expected) {
            assert!(
                (found.0, found.1) == (expected.0, expected.1)
                    && (found.2 - expected.2).abs() < 1e-6,
                "{found:?}"
            );
        }
    }
}
