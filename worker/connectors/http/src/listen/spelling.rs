//! Header names in the letter case that the client used, which attributes keep and hyper does not tell.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// NiFi's server spells these in the usual way, however they were sent.
const STANDARD: [&str; 10] = [
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "cookie",
    "host",
    "user-agent",
];

/// The bytes that a connection received last.
#[derive(Clone, Default)]
pub struct Spelling(Arc<Mutex<Vec<u8>>>);

impl Spelling {
    pub fn of(&self, name: &str) -> String {
        let recent = self.0.lock();
        let mut starts = recent.rsplit(|byte| *byte == b'\n').filter(|line| line.get(name.len()) == Some(&b':'));
        let sent =
            starts.find_map(|line| str::from_utf8(&line[..name.len()]).ok().filter(|it| it.eq_ignore_ascii_case(name)));
        sent.filter(|_| !STANDARD.contains(&name)).map_or_else(|| title_case(name), str::to_owned)
    }
}

pub fn title_case(name: &str) -> String {
    let before = std::iter::once('-').chain(name.chars());
    name.chars().zip(before).map(|(c, before)| if before == '-' { c.to_ascii_uppercase() } else { c }).collect()
}

/// A stream that keeps a number of its last bytes, if it is asked to.
pub struct Tapped(TcpStream, Option<(usize, Spelling)>);

impl Tapped {
    pub fn new(stream: TcpStream, keep: Option<usize>) -> (Self, Spelling) {
        let spelling = Spelling::default();
        (Self(stream, keep.map(|keep| (keep, spelling.clone()))), spelling)
    }
}

impl AsyncRead for Tapped {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let polled = Pin::new(&mut self.0).poll_read(context, buffer);
        if let Some((keep, Spelling(recent))) = &self.1 {
            let mut recent = recent.lock();
            if recent.len() > *keep {
                let surplus = recent.len() - keep / 2;
                recent.drain(..surplus);
            }
            recent.extend_from_slice(&buffer.filled()[before..]);
        }
        polled
    }
}

impl AsyncWrite for Tapped {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
