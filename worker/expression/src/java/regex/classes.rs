//! Java's named character classes, as items for a bracketed class of the `regex` crate.

use super::Flags;

const UNICODE_WORD: &str = r"\w";
const UNICODE_GRAPH: &str = r"[^\s\p{Cc}\p{Cn}]";
pub(super) const VERTICAL_SPACE: &str = r"\n\x0B\f\r\x{85}\x{2028}\x{2029}";

/// `\d` and its kin, by their lower-case letter.
pub(super) fn shorthand(letter: char, flags: Flags) -> Option<&'static str> {
    Some(match (letter, flags.unicode_character_class) {
        ('d', false) => "0-9",
        ('s', false) => r"\x20\t\n\x0B\f\r",
        ('w', false) => "0-9A-Za-z_",
        ('d', true) => r"\d",
        ('s', true) => r"\s",
        ('w', true) => UNICODE_WORD,
        ('h', _) => r"\x20\t\x{A0}\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}",
        ('v', _) => VERTICAL_SPACE,
        _ => return None,
    })
}

/// Each POSIX class: its name, its ASCII meaning and its Unicode meaning.
const POSIX: [(&str, &str, &str); 13] = [
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("ASCII", "[:ascii:]", "[:ascii:]"),
    ("Alpha", "[:alpha:]", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\d"),
    ("Alnum", "[:alnum:]", r"\p{Alphabetic}\d"),
    ("Punct", "[:punct:]", r"\p{P}"),
    ("Graph", "[:graph:]", UNICODE_GRAPH),
    ("Print", "[:print:]", r"[^\p{Cc}\p{Cn}\p{Zl}\p{Zp}]"),
    ("Blank", "[:blank:]", r"\t\p{Zs}"),
    ("Cntrl", "[:cntrl:]", r"\p{Cc}"),
    ("XDigit", "[:xdigit:]", r"\d\p{Hex_Digit}"),
    ("Space", "[:space:]", r"\s"),
];

/// The Unicode blocks that patterns commonly name. The `regex` crate knows none.
const BLOCKS: [(&str, u32, u32); 19] = [
    ("basiclatin", 0, 0x7f),
    ("latin1supplement", 0x80, 0xff),
    ("latinextendeda", 0x100, 0x17f),
    ("latinextendedb", 0x180, 0x24f),
    ("combiningdiacriticalmarks", 0x300, 0x36f),
    ("greek", 0x370, 0x3ff),
    ("cyrillic", 0x400, 0x4ff),
    ("hebrew", 0x590, 0x5ff),
    ("arabic", 0x600, 0x6ff),
    ("devanagari", 0x900, 0x97f),
    ("thai", 0xe00, 0xe7f),
    ("generalpunctuation", 0x2000, 0x206f),
    ("currencysymbols", 0x20a0, 0x20cf),
    ("cjksymbolsandpunctuation", 0x3000, 0x303f),
    ("hiragana", 0x3040, 0x309f),
    ("katakana", 0x30a0, 0x30ff),
    ("cjkunifiedideographs", 0x4e00, 0x9fff),
    ("hangulsyllables", 0xac00, 0xd7af),
    ("emoticons", 0x1f600, 0x1f64f),
];

/// `\p{name}`.
pub(super) fn property(name: &str, flags: Flags) -> Option<String> {
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_=- ".contains(c)) {
        return None;
    }
    if let Some(block) = ["In", "blk=", "block="].iter().find_map(|prefix| name.strip_prefix(prefix)) {
        let block = block.replace(['_', '-', ' '], "").to_ascii_lowercase();
        return BLOCKS
            .iter()
            .find(|known| known.0 == block)
            .map(|(_, first, last)| format!(r"\x{{{first:X}}}-\x{{{last:X}}}"));
    }
    let bare = name.strip_prefix("Is").unwrap_or(name);
    let is_unicode = flags.unicode_character_class || bare != name;
    let name = match bare {
        "Lower" | "Upper" if flags.case_insensitive && !is_unicode => "Alpha",
        "Lu" | "Ll" | "Lt" if flags.case_insensitive => "LC",
        "javaLowerCase" => return Some(r"\p{Lowercase}".into()),
        "javaUpperCase" => return Some(r"\p{Uppercase}".into()),
        "javaAlphabetic" => return Some(r"\p{Alphabetic}".into()),
        "javaLetterOrDigit" | "LD" => return Some(r"\p{L}\d".into()),
        "javaWhitespace" => return Some(r"[\s\x1C-\x1F&&[^\x{85}\x{A0}\x{2007}\x{202F}]]".into()),
        "L1" => return Some(r"\x00-\x{FF}".into()),
        "all" => return Some(r"\p{Any}".into()),
        "javaLetter" => "L",
        "javaDigit" => "Nd",
        "javaSpaceChar" => "Z",
        "javaISOControl" => "Cc",
        other => other,
    };
    if let Some((_, ascii, unicode)) = POSIX.iter().find(|posix| posix.0 == name) {
        return Some(if is_unicode { *unicode } else { *ascii }.into());
    }
    // Without a prefix, Java accepts only the short names of the general categories.
    let is_category = name.len() <= 2 && name.starts_with(|c: char| c.is_ascii_uppercase());
    (is_category || name.contains('=') || is_unicode).then(|| format!(r"\p{{{name}}}"))
}
