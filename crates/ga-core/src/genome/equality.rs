//! Telling whether a child is still its parent.

use std::any::Any;

use crate::Genome;

/// `a == b`. For real vectors that would test gene after gene and stop at an unpredictable one,
/// which costs more than breeding them, so they are compared without a branch.
#[inline]
pub(crate) fn are_equal<G: Genome>(a: &G, b: &G) -> bool {
    // The compiler knows `G`, and keeps only one of the three.
    as_vectors::<f32>(a, b)
        .or_else(|| as_vectors::<f64>(a, b))
        .unwrap_or_else(|| a == b)
}

#[inline(always)]
fn as_vectors<T: PartialEq + 'static>(a: &dyn Any, b: &dyn Any) -> Option<bool> {
    let (a, b) = (a.downcast_ref::<Vec<T>>()?, b.downcast_ref::<Vec<T>>()?);
    let pairs = a.iter().zip(b);
    Some(a.len() == b.len() && pairs.fold(true, |equal, (a, b)| equal & (a == b)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_operator() {
        let vectors = [
            vec![],
            vec![0.0],
            vec![-0.0],
            vec![f64::NAN],
            vec![0.0, 1.0],
            vec![0.0, 2.0],
        ];
        for a in &vectors {
            for b in &vectors {
                assert_eq!(super::are_equal(a, b), a == b, "{a:?} {b:?}");
            }
        }
    }
}
