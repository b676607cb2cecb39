//! Writes a node as NiFi's Saxon does, to the byte: flows compare, hash and search what comes out.

mod html;
mod xml;

use std::collections::BTreeMap;
use std::fmt::Write;

use xot::{Node, NodeEdge, Value};

use crate::names::{Bindings, Name, declaring_attribute};
use crate::tree::Tree;

const INDENT: usize = 3;
const LINE_LENGTH: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Xml,
    Html,
    Text,
}

#[derive(Clone, Copy)]
pub struct Output {
    /// With none, an `html` element is written as HTML and anything else as XML.
    pub method: Option<Method>,
    pub indent: bool,
    pub declaration: bool,
    /// EvaluateXPath's DOM knows no namespaces, so a default namespace there ends at the element that declares it.
    pub inherit_default_namespace: bool,
}

struct Tag {
    name: String,
    /// Sorted by prefix.
    declarations: Vec<(String, String)>,
    attributes: Vec<(String, String)>,
}

/// One output method.
trait Markup {
    fn start(&mut self, tag: &Tag);
    fn end(&mut self, name: &str);
    fn text(&mut self, text: &str);
    /// A comment, or a processing instruction up to its closing mark.
    fn aside(&mut self, text: &str, is_instruction: bool);
    fn finish(self) -> String;
}

pub fn serialize(tree: &Tree, node: Node, output: Output) -> String {
    let first = if tree.xot.is_document(node) { tree.xot.document_element(node).unwrap_or(node) } else { node };
    let name = tree.name(first);
    let is_page = name.uri.is_empty() && name.local.eq_ignore_ascii_case("html");
    match output.method.unwrap_or(if is_page { Method::Html } else { Method::Xml }) {
        Method::Xml => walk(tree, node, output, xml::Writer::new(output)),
        Method::Html => walk(tree, node, output, html::Writer::default()),
        Method::Text => tree.xot.string_value(node),
    }
}

fn walk(tree: &Tree, top: Node, output: Output, mut markup: impl Markup) -> String {
    let mut written = Bindings::default();
    let mut open = Vec::new();
    for edge in tree.xot.traverse(top) {
        match edge {
            NodeEdge::Start(node) => match tree.xot.value(node) {
                Value::Element(_) => {
                    let outer = written.0.len();
                    let tag = tag(tree, node, node == top, output, &mut written);
                    markup.start(&tag);
                    open.push((tag.name, outer));
                }
                Value::Text(text) => markup.text(text.get()),
                Value::Comment(comment) => markup.aside(&format!("<!--{}-->", comment.get()), false),
                Value::ProcessingInstruction(found) => {
                    let data = found.data().map(|data| format!(" {data}")).unwrap_or_default();
                    markup.aside(&format!("<?{}{data}", tree.name(node).local), true);
                }
                _ => {}
            },
            NodeEdge::End(node) => {
                if let Some((name, outer)) = open.pop_if(|_| tree.xot.is_element(node)) {
                    markup.end(&name);
                    written.0.truncate(outer);
                }
            }
        }
    }
    markup.finish()
}

fn tag(tree: &Tree, element: Node, is_top: bool, output: Output, written: &mut Bindings) -> Tag {
    let spell =
        |name: Name| if name.prefix.is_empty() { name.local } else { format!("{}:{}", name.prefix, name.local) };
    let name = tree.name(element);
    let mut needed = BTreeMap::from_iter(tree.bindings(element, is_top));
    if !output.inherit_default_namespace {
        needed.insert(String::new(), String::new());
        needed.extend(tree.bindings(element, false));
    } else {
        needed.insert(name.prefix.clone(), name.uri.clone());
    }
    needed.retain(|prefix, uri| written.uri(prefix) != Some(uri));
    let declarations = needed.iter().map(|(prefix, uri)| (declaring_attribute(prefix), uri.clone())).collect();
    written.0.extend(needed);
    let attributes =
        tree.xot.attribute_nodes(element).map(|node| (spell(tree.name(node)), tree.xot.string_value(node)));
    Tag { name: spell(name), declarations, attributes: attributes.collect() }
}

fn new_line(out: &mut String, column: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', column));
}

/// Escapes what both methods escape, after `special` has had its say.
fn escape(out: &mut String, text: &str, in_attribute: bool, special: impl Fn(char) -> Option<&'static str>) {
    for c in text.chars() {
        match (special(c), c) {
            (Some(spelling), _) => out.push_str(spelling),
            (_, '<') => out.push_str("&lt;"),
            (_, '>') => out.push_str("&gt;"),
            (_, '&') => out.push_str("&amp;"),
            (_, '"') if in_attribute => out.push_str("&#34;"),
            (_, '\n') if in_attribute => out.push_str("&#xA;"),
            (_, '\t') if in_attribute => out.push_str("&#x9;"),
            (_, '\r') => out.push_str("&#xD;"),
            (_, '\u{7f}'..='\u{9f}' | '\u{2028}') => _ = write!(out, "&#x{:x};", u32::from(c)),
            _ => out.push(c),
        }
    }
}
