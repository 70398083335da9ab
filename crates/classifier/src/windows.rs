//! Cuts a long text's tokens into pieces that a model can take; see [`windows`].

/// Overlapping pieces of at most `size` tokens, so that a sentence on an edge is whole in one of them.
/// There is always one.
pub(crate) fn windows(tokens: &[u32], size: usize) -> impl Iterator<Item = &[u32]> {
    let overlap = size / 8;
    let starts = (0..tokens.len().saturating_sub(overlap).max(1)).step_by(size - overlap);
    starts.map(move |start| &tokens[start..tokens.len().min(start + size)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_run_of_tokens_is_whole_in_some_window() {
        for length in 0..200 {
            let tokens: Vec<u32> = (0..length).collect();
            let all: Vec<_> = windows(&tokens, 32).collect();
            assert!(!all.is_empty() && all.iter().all(|it| it.len() <= 32));
            for run in tokens.windows(5) {
                assert!(all.iter().any(|it| it.contains(&run[0]) && it.contains(&run[4])));
            }
        }
    }
}
