use super::{group, mandatory_digits, marks};

const SMALL: &str = "Zero One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen \
    Sixteen Seventeen Eighteen Nineteen";
const TENS: [&str; 8] = ["Twenty", "Thirty", "Forty", "Fifty", "Sixty", "Seventy", "Eighty", "Ninety"];

pub fn format_integer(number: i128, picture: &str) -> Result<String, String> {
    let (token, modifier) = picture.rsplit_once(';').unwrap_or((picture, ""));
    if token.is_empty() {
        return Err("the picture of an integer is empty".into());
    }
    let text = spell(number.unsigned_abs(), token, modifier.starts_with('o'));
    Ok(if number < 0 { format!("-{text}") } else { text })
}

/// A number in the style of a format token, such as `001`, `I`, `a` or `Ww`.
pub fn spell(number: u128, token: &str, ordinal: bool) -> String {
    let text = match token {
        "A" | "a" if number > 0 => letters(number),
        "I" | "i" if (1..4000).contains(&number) => roman(number),
        "W" | "w" | "Ww" if ordinal => ordinal_words(&words(number)),
        "W" | "w" | "Ww" => words(number),
        _ => {
            let (least, digits) = (mandatory_digits(token), number.to_string());
            let marks = if least == 0 { Vec::new() } else { marks(token.chars().rev()) };
            let suffix = match (number % 10, number / 10 % 10) {
                _ if !ordinal => "",
                (1..=3, tens) if tens != 1 => ["st", "nd", "rd"][(number % 10 - 1) as usize],
                _ => "th",
            };
            return group(&("0".repeat(least.saturating_sub(digits.len())) + &digits), &marks) + suffix;
        }
    };
    in_case_of(token, text)
}

/// Text in the case that a token shows: all upper, all lower, or as it is.
pub fn in_case_of(token: &str, text: String) -> String {
    match token.chars().next() {
        Some(first) if first.is_lowercase() => text.to_lowercase(),
        _ if token.len() == 1 => text.to_uppercase(),
        _ => text,
    }
}

fn letters(number: u128) -> String {
    let before = if number > 26 { letters((number - 1) / 26) } else { String::new() };
    format!("{before}{}", char::from(b'A' + ((number - 1) % 26) as u8))
}

fn roman(mut number: u128) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut out = String::new();
    for (value, numeral) in values.into_iter().zip("M CM D CD C XC L XL X IX V IV I".split(' ')) {
        out += &numeral.repeat((number / value) as usize);
        number %= value;
    }
    out
}

fn words(number: u128) -> String {
    let scales = [(1_000_000_000, "Billion"), (1_000_000, "Million"), (1000, "Thousand"), (100, "Hundred")];
    let (head, rest, joint) = match scales.into_iter().find(|scale| number >= scale.0) {
        Some((size, name)) => {
            (format!("{} {name}", words(number / size)), number % size, if number % size < 100 { " and " } else { " " })
        }
        None if number >= 20 => (TENS[number as usize / 10 - 2].to_owned(), number % 10, " "),
        None => return SMALL.split(' ').nth(number as usize).unwrap_or_default().to_owned(),
    };
    if rest == 0 { head } else { head + joint + &words(rest) }
}

fn ordinal_words(words: &str) -> String {
    let endings = "One:First Two:Second Three:Third Five:Fifth Eight:Eighth Nine:Ninth Twelve:Twelfth y:ieth";
    let mut irregular = endings.split(' ').filter_map(|pair| pair.split_once(':'));
    let changed = irregular.find_map(|(old, new)| Some(format!("{}{new}", words.strip_suffix(old)?)));
    changed.unwrap_or_else(|| format!("{words}th"))
}
