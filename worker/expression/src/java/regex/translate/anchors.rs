//! `^` and `$`. Java's `$` also matches before a final line end, and its multi-line `^` never matches at the very end.
//! Saying so exactly takes look-around, and so the backtracking engine. Two other forms spare most texts that.

use super::{LINE_END_ITEMS, LINE_ENDS, Translator};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Right for a text that does not end in a line end.
    Simple,
    /// An empty group marks where each anchor matched, so that the match can be corrected.
    Marked,
    Exact,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    /// The match is wrong if this is at the end of the text.
    LineStart,
    /// The match ends here, although the engine went on over the final line end.
    End,
}

#[derive(Clone, Default)]
pub struct Anchors {
    /// Each with its number among the engine's groups.
    pub markers: Vec<(usize, Marker)>,
    /// Whether something follows a `$`, which the marked form cannot express.
    pub(super) has_inner_end: bool,
    has_multiline: bool,
}

impl Anchors {
    /// The quickest form that is right for this text. Asked of the marked form's anchors.
    pub fn form_for(&self, text: &str, whole: bool) -> Form {
        if self.has_multiline && !text.is_ascii() && text.contains(&LINE_ENDS[2..]) {
            Form::Exact
        } else if self.markers.is_empty() || !(text.is_empty() || text.ends_with(LINE_ENDS)) {
            Form::Simple
        } else if self.has_inner_end || (whole && self.markers.iter().any(|(_, marker)| *marker == Marker::LineStart)) {
            Form::Exact
        } else if whole {
            Form::Simple
        } else {
            Form::Marked
        }
    }
}

impl Translator<'_> {
    fn marker(&mut self, marker: Marker) -> &'static str {
        if self.form != Form::Marked {
            return "";
        }
        let markers = &mut self.out.anchors.markers;
        markers.push((self.out.groups + markers.len() + 1, marker));
        "()"
    }

    pub(super) fn line_start(&mut self) {
        let source = match (self.flags.multiline, self.flags.unix_lines, self.form) {
            (false, ..) => r"\A".into(),
            (true, true, Form::Exact) => "(?=(?m:^)(?s:.))".into(),
            (true, false, Form::Exact) => format!(r"(?=(?<![^{LINE_END_ITEMS}])(?!(?<=\r)\n)(?s:.))"),
            (true, unix, _) => {
                self.out.anchors.has_multiline = true;
                format!("(?m{}:^{})", if unix { "" } else { "R" }, self.marker(Marker::LineStart))
            }
        };
        self.emit(&source);
    }

    pub(super) fn line_end(&mut self, multiline: bool) {
        let source = match (multiline, self.flags.unix_lines, self.form) {
            (false, _, Form::Simple) => r"\z".into(),
            (false, unix, Form::Marked) => {
                self.follows_end = true;
                let ending = if unix { r"\n" } else { r"(?mR:$)(?:\r\n|[\r\n])|[\x{85}\x{2028}\x{2029}]" };
                format!(r"(?:{}(?:{ending})?\z)", self.marker(Marker::End))
            }
            (false, true, Form::Exact) => r"(?=\n?\z)".into(),
            (false, false, Form::Exact) => format!(r"(?=(?!(?<=\r)\n)(?:\r\n|[{LINE_END_ITEMS}])?\z)"),
            (true, true, _) => "(?m:$)".into(),
            (true, false, Form::Exact) => format!(r"(?![^{LINE_END_ITEMS}]|(?<=\r)\n)"),
            (true, false, _) => {
                self.out.anchors.has_multiline = true;
                "(?mR:$)".into()
            }
        };
        self.emit(&source);
    }
}
