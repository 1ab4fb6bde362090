//! A fast argsort: finds the indices that sort a column.

use super::vectorised::count;

/// The indices of the values from the lowest to the highest, as `total_cmp` has it. Equal values
/// follow their `tie_break`, and then their index.
pub(crate) fn rising_order(values: &[f64], tie_break: impl Fn(usize) -> u64) -> Vec<usize> {
    // These bits sort as the values do.
    let bits = |index: usize| {
        let value = values[index];
        if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 63 }
    };
    // Single words sort fastest, so each key is a value's leading bits followed by its index.
    let index_mask = values.len().next_power_of_two() as u64 - 1;
    let index_of = |key: u64| (key & index_mask) as usize;
    // Sort each sign separately, since a sweep that alternates in sign is then already in order.
    let negatives = count(values, f64::is_sign_negative);
    let (mut keys, mut next_negative, mut next_positive) = (vec![0; values.len()], 0, negatives);
    for (index, value) in values.iter().enumerate() {
        let is_negative = value.is_sign_negative();
        let place = if is_negative { next_negative } else { next_positive };
        keys[place] = bits(index) & !index_mask | index as u64;
        next_negative += usize::from(is_negative);
        next_positive += usize::from(!is_negative);
    }
    keys[..negatives].sort_unstable();
    keys[negatives..].sort_unstable();
    // Values that share their leading bits are still in the order of their indices.
    for alike in keys.chunk_by_mut(|a, b| a ^ b <= index_mask).filter(|alike| alike.len() > 1) {
        alike.sort_by_cached_key(|&key| (bits(index_of(key)), tie_break(index_of(key))));
    }
    keys.into_iter().map(index_of).collect()
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    #[test]
    fn agrees_with_a_plain_sort_on_ties_and_near_ties() {
        let mut rng = StdRng::seed_from_u64(1);
        for rows in [0, 1, 2, 64, 65, 1000] {
            let mut value = || {
                let centre = [-2.0, -0.0, 0.0, 1e-310, 1.0, rng.random_range(-9.0..9.0)];
                centre.choose(&mut rng).unwrap() * (1.0 + 1e-15 * f64::from(rng.random_range(0..4)))
            };
            let values: Vec<f64> = (0..rows).map(|_| value()).collect();
            let mut expected: Vec<usize> = (0..rows).collect();
            expected.sort_by(|&a, &b| values[a].total_cmp(&values[b]).then((a % 3).cmp(&(b % 3))));
            assert_eq!(super::rising_order(&values, |index| index as u64 % 3), expected);
        }
    }
}
