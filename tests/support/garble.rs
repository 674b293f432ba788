/// `text` after a few random edits, which mostly use `pieces` so as to stay nearly valid.
pub fn garble(rng: &mut fastrand::Rng, text: &str, pieces: &[&str]) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.choice([0, 1, 2, 8, 1000]).unwrap()).min(bytes.len());
        let piece = match rng.u8(..6) {
            0 => vec![rng.u8(..)],
            1 => Vec::new(),
            _ => rng.choice(pieces).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(start..end, piece);
    }
    bytes
}
