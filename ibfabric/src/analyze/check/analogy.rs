//! Telling the name of a missing switch from those of others.

/// What `other` becomes by the change that makes `from` into `to`: `r0-su1` is to `r2-su1` as
/// `r0-su2` is to `r2-su2`, and `leaf1` is to `leaf3` as `leaf5` is to `leaf7`.
pub(super) fn analogy(from: &str, to: &str, other: &str) -> Option<String> {
    let [from, to, other] = [from, to, other].map(words);
    if from == to || from.len() != to.len() || from.len() != other.len() {
        return None;
    }
    let mut name = String::new();
    for ((from, to), other) in from.into_iter().zip(to).zip(other) {
        if from == to {
            name.push_str(other);
        } else if from == other {
            name.push_str(to);
        } else {
            let [from, to, number] = [from, to, other].map(|word| word.parse::<u32>().ok());
            let number = number?.checked_add(to?)?.checked_sub(from?)?;
            name.push_str(&format!("{number:0width$}", width = other.len()));
        }
    }
    Some(name)
}

/// In how many places two names have the same word.
pub(super) fn likeness(a: &str, b: &str) -> usize {
    words(a).into_iter().zip(words(b)).filter(|(a, b)| a == b).count()
}

/// A name in runs of digits, runs of letters, and single other characters.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let run = if first.is_ascii_digit() {
            rest.trim_start_matches(|c: char| c.is_ascii_digit())
        } else if first.is_alphabetic() {
            rest.trim_start_matches(char::is_alphabetic)
        } else {
            &rest[first.len_utf8()..]
        };
        words.push(&rest[..rest.len() - run.len()]);
        rest = run;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::analogy;

    #[test]
    fn a_name_is_told_from_three_others() {
        assert_eq!(analogy("b-r0-su1", "b-r2-su1", "c-r0-su2").unwrap(), "c-r2-su2");
        assert_eq!(analogy("leaf01", "leaf03", "leaf09").unwrap(), "leaf11");
        assert_eq!(analogy("ib-1-a", "ib-1-b", "ib-2-a").unwrap(), "ib-2-b");
        assert_eq!(analogy("Quantum", "Quantum", "Quantum"), None);
        assert_eq!(analogy("elm", "oak", "ash"), None);
    }
}
