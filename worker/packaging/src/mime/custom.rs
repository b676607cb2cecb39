//! Reads media types in Apache Tika's `<mime-info>` format.

use roxmltree::{Document, Node};
use weir_expression::java::regex::Regex;

use super::rules::{MediaType, Sign, Test};

const MAX_NESTING: usize = 32;

type Result<T> = std::result::Result<T, String>;

pub fn parse(xml: &str) -> Result<Vec<MediaType>> {
    let document = Document::parse(xml).map_err(|error| format!("it is not XML: {error}"))?;
    if !document.root_element().has_tag_name("mime-info") {
        return Err("its root element is not <mime-info>".into());
    }
    children(document.root_element(), "mime-type").map(media_type).collect()
}

fn children<'a>(node: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

fn required<'a>(node: Node<'a, 'a>, name: &str) -> Result<&'a str> {
    node.attribute(name).ok_or_else(|| format!("a <{}> has no {name}", node.tag_name().name()))
}

fn regex(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).map_err(|error| error.to_string())
}

fn media_type(node: Node) -> Result<MediaType> {
    let parent = children(node, "sub-class-of").find_map(|it| it.attribute("type")).map(Into::into);
    let mut found = MediaType { name: required(node, "type")?.into(), parent, ..MediaType::default() };
    for glob in children(node, "glob") {
        let pattern = required(glob, "pattern")?;
        match pattern.strip_prefix('*').filter(|rest| !rest.contains(['*', '?'])) {
            _ if glob.attribute("isregex") == Some("true") => found.names.push(regex(pattern)?),
            Some(ending) => found.extensions.push(ending.to_lowercase().into()),
            None => {
                found.names.push(regex(&format!(r"\Q{}\E", pattern.replace('*', r"\E.*\Q").replace('?', r"\E.\Q")))?)
            }
        }
    }
    for magic in children(node, "magic") {
        let priority = magic.attribute("priority").unwrap_or("50").parse().map_err(|_| "a priority is not a number")?;
        for sign in signs(magic, 0)? {
            found.signs.push((priority, sign));
        }
    }
    let text = |root: Node, name| root.attribute(name).unwrap_or_default().to_owned();
    found.roots =
        children(node, "root-XML").map(|root| (text(root, "namespaceURI"), text(root, "localName"))).collect();
    Ok(found)
}

fn signs(parent: Node, depth: usize) -> Result<Vec<Sign>> {
    let sign = |node: Node| {
        if depth == MAX_NESTING || node.has_attribute("minShouldMatch") {
            return Err(format!("minShouldMatch, and nesting deeper than {MAX_NESTING}, are not supported"));
        }
        let offset = node.attribute("offset").unwrap_or("0");
        let (first, last) = offset.split_once(':').unwrap_or((offset, offset));
        let number = |text: &str| text.parse().map_err(|_| format!("the offset '{offset}' is not like '4' or '0:64'"));
        let (kind, value) = (node.attribute("type").unwrap_or("string"), required(node, "value")?);
        let test = match (kind, node.attribute("mask")) {
            ("regex", _) => Test::Pattern(regex(&format!(r"\A(?:{value})"))?),
            ("stringignorecase", _) => Test::AnyCase(bytes("string", value)?),
            (_, Some(mask)) => Test::Masked(bytes(kind, value)?, bytes(kind, mask)?),
            (_, None) => Test::Bytes(bytes(kind, value)?),
        };
        Ok(Sign { offsets: number(first)?..=number(last)?, test, further: signs(node, depth + 1)? })
    };
    children(parent, "match").map(sign).collect()
}

/// Tika reads a number as hexadecimal after `0x`, and otherwise as octal.
fn bytes(kind: &str, value: &str) -> Result<Vec<u8>> {
    let refusal = || format!("'{value}' is not a value of the type '{kind}'");
    let hexadecimal = value.strip_prefix("0x");
    let number = || u32::from_str_radix(hexadecimal.unwrap_or(value), if hexadecimal.is_some() { 16 } else { 8 });
    let number = || number().map_err(|_| refusal());
    let units = || unescape(value).ok_or_else(refusal);
    Ok(match (kind, hexadecimal) {
        ("string" | "unicodeLE" | "unicodeBE", Some(digits)) => hex::decode(digits).map_err(|_| refusal())?,
        ("string", _) => units()?.into_iter().map(|unit| unit as u8).collect(),
        ("unicodeLE", _) => units()?.into_iter().flat_map(u16::to_le_bytes).collect(),
        ("unicodeBE", _) => units()?.into_iter().flat_map(u16::to_be_bytes).collect(),
        ("byte", _) => hexadecimal.unwrap_or(value).into(),
        ("big16", _) => number()?.to_be_bytes()[2..].into(),
        ("big32", _) => number()?.to_be_bytes().into(),
        ("little16" | "host16", _) => number()?.to_le_bytes()[..2].into(),
        ("little32" | "host32", _) => number()?.to_le_bytes().into(),
        _ => return Err(refusal()),
    })
}

/// Resolves `\\`, `\n`, `\r`, `\x7f` and `\177`.
fn unescape(mut text: &str) -> Option<Vec<u16>> {
    let mut units = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        let (unit, len) = match escape.chars().next()? {
            '\\' => (0x5c, 1),
            'n' => (0x0a, 1),
            'r' => (0x0d, 1),
            'x' => (u16::from_str_radix(escape.get(1..3)?, 16).ok()?, 3),
            _ => {
                let len = escape.bytes().take(3).take_while(u8::is_ascii_digit).count();
                (u16::from_str_radix(&escape[..len], 8).ok()?, len)
            }
        };
        units.extend(plain.encode_utf16().chain([unit]));
        text = &escape[len..];
    }
    units.extend(text.encode_utf16());
    Some(units)
}
