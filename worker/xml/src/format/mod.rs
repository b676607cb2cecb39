//! XPath's `format-number`, `format-integer` and date formatting, in English, which xee lacks.

mod date;
mod integer;
mod number;

pub use date::format_date;
pub use integer::format_integer;
pub use number::format_number;

/// Puts separators into digits, counted from the right. `marks` gives each one's distance from that end in the
/// picture, and marks at regular distances go on without end.
fn group(digits: &str, marks: &[(usize, char)]) -> String {
    let nearest = marks.iter().min().copied().filter(|mark| mark.0 > 0);
    let regular = nearest.filter(|&(step, c)| (1..=marks.len()).all(|nth| marks.contains(&(nth * step, c))));
    let mut out = String::new();
    for (index, digit) in digits.chars().enumerate() {
        let distance = digits.len() - index;
        let mark = regular
            .filter(|mark| distance.is_multiple_of(mark.0))
            .or(marks.iter().copied().find(|mark| mark.0 == distance));
        out.extend(mark.filter(|_| index > 0).map(|mark| mark.1));
        out.push(digit);
    }
    out
}

/// The separators in a picture's digits, each with the number of digits that come before it.
fn marks(picture: impl Iterator<Item = char>) -> Vec<(usize, char)> {
    let separators = picture.enumerate().filter(|(_, c)| *c != '#' && !c.is_ascii_digit());
    separators.enumerate().map(|(nth, (at, c))| (at - nth, c)).collect()
}

fn mandatory_digits(picture: &str) -> usize {
    picture.chars().filter(char::is_ascii_digit).count()
}
