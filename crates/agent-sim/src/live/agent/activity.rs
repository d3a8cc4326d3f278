//! What an agent tells its observer.

use std::net::SocketAddr;
use std::sync::Arc;

use crate::Bytes;

pub(super) type Observer = Arc<dyn Fn(&Activity) + Send + Sync>;

/// Something that an agent did. None holds a token.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It was sent a topic.
    #[non_exhaustive]
    Topic {
        /// What the topic is.
        name: String,
        /// How many pages its index holds already.
        indexed: usize,
    },
    /// It answered a batch.
    #[non_exhaustive]
    Batch {
        /// How many URLs it reported on.
        urls: usize,
        /// How many pages it parsed and judged.
        computed: u64,
        /// How many it found unchanged.
        reused: u64,
        /// The size of the compressed reply.
        sent: Bytes,
    },
    /// It refused a request.
    #[non_exhaustive]
    Refused {
        /// Who asked.
        peer: SocketAddr,
        /// Why.
        reason: String,
    },
    /// It cannot keep an index on disk, and goes on with the one in memory.
    IndexFailed(String),
}
