//! Times every processor on its own example, as it is and grown to 1 MiB, and prints a table of CPU time. The session
//! and the repository's work are included, and storing provenance is not.
//!
//!     cargo run --release -p weir-catalogue --example processors [TYPE...]

use std::sync::Arc;
use std::time::Duration;

use nix::time::ClockId;
use weir_conformance::examples;
use weir_flow::{Declaration, Example, Level};

const LARGE: usize = 1 << 20;
/// A measurement is repeated with four times the FlowFiles until it takes this long, or has its most FlowFiles.
const ENOUGH: Duration = Duration::from_millis(100);

fn cpu_time() -> Duration {
    ClockId::CLOCK_PROCESS_CPUTIME_ID.now().expect("a clock").into()
}

/// More of the same, in a way that keeps JSON and XML well formed.
fn grown(small: &str) -> String {
    let copies = |part: &str, between| vec![part; LARGE / (part.len() + 1) + 1].join(between);
    let inside = |open: Option<usize>, close: Option<usize>| {
        let (open, close) = (open? + 1, close?);
        Some((&small[..open], small.get(open..close).filter(|inner| !inner.is_empty())?, &small[close..]))
    };
    let xml = inside(small.find('>'), small.rfind("</")).filter(|_| small.starts_with('<'));
    let array = inside(small.find('['), small.rfind(']'));
    let with_array = array.map(|(before, inner, after)| [before, &copies(inner, ","), after].concat());
    let is_json =
        |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok_and(|it| it.is_array() || it.is_object());
    match (xml, with_array) {
        (Some((before, inner, after)), _) => [before, &copies(inner, ""), after].concat(),
        (_, Some(text)) if is_json(&text) => text,
        _ if is_json(small) && small.len() > 2 => format!("{{\"more\":[{}],{}", copies(small, ","), &small[1..]),
        _ => copies(if small.is_empty() { "order\n" } else { small }, ""),
    }
}

/// The CPU time for one FlowFile, or the error that the processor reported.
fn time(declaration: &'static Declaration, example: &Example, content: &str, most: u32) -> Result<Duration, String> {
    let mut count = most / 64;
    loop {
        let folder = tempfile::tempdir().expect("a folder");
        let mut runner = examples::runner(declaration, example, folder.path())?;
        runner.options().recorder = Arc::new(());
        for (number, (attributes, _)) in (0..count).zip(example.given.iter().take(1).cycle()) {
            let name =
                attributes.iter().find(|(name, _)| *name == "filename").map(|(_, name)| format!("{number}-{name}"));
            let attributes = [attributes, name.as_deref().map(|name| ("filename", name)).as_slice()].concat();
            examples::give(&mut runner, declaration, folder.path(), &attributes, content.as_bytes());
        }
        runner.start().map_err(|fault| fault.to_string())?;
        let start = cpu_time();
        (0..if example.given.is_empty() { count } else { 1 }).for_each(|_| runner.run());
        let spent = cpu_time() - start;
        if let Some(error) = runner.bulletins().into_iter().find(|bulletin| bulletin.level == Level::Error) {
            return Err(error.message);
        } else if spent >= ENOUGH || count >= most {
            return Ok(spent / count);
        }
        count *= 4;
    }
}

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    println!("| Processor | Small: µs a FlowFile | 1 MiB: µs a FlowFile | 1 MiB: MB/s |\n|---|--:|--:|--:|");
    let catalogue = weir_catalogue::catalogue();
    for declaration in catalogue.iter().filter(|it| wanted.is_empty() || wanted.iter().any(|name| name == it.name)) {
        let Some(example) = declaration.example.filter(|_| examples::stands_alone(declaration)) else { continue };
        let small = example.given.first().map_or("", |given| given.1);
        let micros = |content: &str, most| {
            let spent = time(declaration, &example, content, most);
            spent.inspect_err(|error| eprintln!("{}: {error}", declaration.name)).ok().map(|it| it.as_secs_f64() * 1e6)
        };
        let large = grown(small);
        let (small, slow) = (micros(small, 1 << 16), example.given.first().and_then(|_| micros(&large, 64)));
        let cells = [(small, 2), (slow, 0), (slow.map(|micros| large.len() as f64 / micros), 0)];
        let cells = cells.map(|(figure, places)| figure.map(|figure| format!("{figure:.places$}")).unwrap_or_default());
        println!("| {} | {} |", declaration.name, cells.join(" | "));
    }
}
