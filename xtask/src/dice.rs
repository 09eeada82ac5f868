//! The random choices of the shader generators.

pub trait Dice {
    fn random(&mut self) -> &mut fastrand::Rng;

    fn below(&mut self, limit: usize) -> usize {
        self.random().u32(..limit as u32) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// One of the words, which are separated by spaces. A word that is repeated is chosen more often.
    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }
}
