use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// An island's `ChaCha8Rng` stream, which gives each generation one key.
pub(crate) struct Stream {
    rng: ChaCha8Rng,
    pub key: u64,
}

impl Stream {
    pub fn new(seed: u64, island: usize, position: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(island as u64);
        rng.set_word_pos(position.into());
        let key = rng.next_u64();
        Self { rng, key }
    }

    /// Where the current key lies in the stream, in 32-bit words.
    pub fn position(&self) -> u64 {
        (self.rng.get_word_pos() - 2) as u64
    }

    pub fn advance(&mut self) {
        self.key = self.rng.next_u64();
    }
}
