//! What each request means, and its answer.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HOST, HeaderMap, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode};
use parking_lot::Mutex;
use weir_flow::{Attributes, Context, Fault, ToSmolStr};
use weir_processors::common::{FILENAME, PATH, key};

use super::Options;
use super::body::Bodies;
use super::inbox::{Inbox, Post};
use super::spelling::Spelling;

/// How many posts may wait to be confirmed.
const MAX_HOLDS: usize = 256;
const ACCEPTED: &str =
    "application/flowfile-v3,application/flowfile-v2,application/flowfile-v1,application/flowfile,*/*;q=0.8";

type Response = hyper::Response<Full<Bytes>>;

/// A status, and its cause for the client.
pub struct Refusal(pub StatusCode, pub String);

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Data(cause) => Self(StatusCode::BAD_REQUEST, cause),
            _ => unavailable(),
        }
    }
}

fn unavailable() -> Refusal {
    Refusal(StatusCode::SERVICE_UNAVAILABLE, "the flow cannot take data now; send it again later".into())
}

/// One connection.
pub struct Peer {
    address: IpAddr,
    takes_data: bool,
    spelling: Spelling,
    /// What all its FlowFiles share.
    attributes: Attributes,
}

impl Peer {
    pub fn new(address: IpAddr, takes_data: bool, spelling: Spelling, options: &Options) -> Self {
        let attributes = Attributes::from_iter([
            (key(PATH), key("./")),
            (key("restlistener.remote.source.host"), address.to_smolstr()),
            (key("restlistener.request.uri"), options.path.as_str().into()),
            (key("restlistener.remote.user.dn"), key("none")),
            (key("restlistener.remote.issuer.dn"), key("none")),
        ]);
        Self { address, takes_data, spelling, attributes }
    }
}

pub struct Endpoint {
    pub options: Options,
    pub inbox: Arc<Inbox>,
    bodies: Bodies,
    holds: Arc<Mutex<HashMap<String, Post>>>,
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

pub fn is_true(headers: &HeaderMap, name: &str) -> bool {
    header(headers, name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

fn response(status: StatusCode, headers: &[(&'static str, &str)], body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    let valid = headers.iter().filter_map(|(name, value)| Some((HeaderName::from_static(name), value.parse().ok()?)));
    response.headers_mut().extend::<Vec<(_, HeaderValue)>>(valid.collect());
    response
}

impl Endpoint {
    pub fn new(options: Options, inbox: Arc<Inbox>, context: &Context) -> Self {
        Self { bodies: Bodies::new(&options, context), options, inbox, holds: Arc::default() }
    }

    pub async fn answer(&self, request: Request<Incoming>, peer: &Peer) -> Response {
        self.route(request, peer).await.unwrap_or_else(|Refusal(status, cause)| {
            if matches!(status, StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE) {
                self.inbox.complain(format!("a request from {} is refused: {cause}", peer.address));
            }
            let retry = (status == StatusCode::SERVICE_UNAVAILABLE).then_some(("retry-after", "1"));
            response(status, retry.as_slice(), cause + "\n")
        })
    }

    async fn route(&self, request: Request<Incoming>, peer: &Peer) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        let size: usize = head.headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 4).sum();
        if size + head.uri.path_and_query().map_or(0, |target| target.as_str().len()) > self.options.header_size {
            let cause = format!("the headers exceed {} bytes", self.options.header_size);
            return Err(Refusal(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, cause));
        }
        let (path, base) = (head.uri.path(), self.options.path.trim_end_matches('/'));
        let below = path.strip_prefix(base).unwrap_or_default();
        let (is_base, hold) = (path == self.options.path, below.strip_prefix("/holds/"));
        match (&head.method, hold) {
            (&Method::POST, _) if is_base && peer.takes_data => self.post(&head, body, peer).await,
            (&Method::HEAD, _) if is_base && peer.takes_data => {
                let offer =
                    [("accept", ACCEPTED), ("accept-encoding", "gzip"), ("x-nifi-transfer-protocol-version", "3")];
                Ok(response(StatusCode::OK, &offer, ""))
            }
            (&Method::GET | &Method::HEAD, _) if below == "/healthcheck" => Ok(response(StatusCode::OK, &[], "OK")),
            (&Method::DELETE, Some(hold)) if peer.takes_data => {
                let post = self.holds.lock().remove(hold);
                let post = post.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, "there is no such hold".into()))?;
                self.deliver(post, StatusCode::OK).await
            }
            _ if is_base || hold.is_some() || below == "/healthcheck" => {
                Err(Refusal(StatusCode::METHOD_NOT_ALLOWED, format!("{} is not allowed here", head.method)))
            }
            _ => Err(Refusal(StatusCode::NOT_FOUND, "nothing listens at this path".into())),
        }
    }

    async fn post(&self, head: &Parts, body: Incoming, peer: &Peer) -> Result<Response, Refusal> {
        if !self.inbox.is_accepting() {
            super::body::discard(body, &head.headers).await;
            return Err(unavailable());
        }
        // Reading the body displaces the headers' own bytes.
        let mut own = Vec::new();
        if let Some(pattern) = &self.options.headers {
            for name in head.headers.keys() {
                let (spelt, value) = (peer.spelling.of(name.as_str()), head.headers[name].as_bytes());
                own.extend((pattern.matches(&spelt) == Ok(true)).then(|| (spelt, String::from_utf8_lossy(value))));
            }
        }
        let mut base = peer.attributes.clone();
        base.extend(
            header(&head.headers, FILENAME).filter(|name| !name.trim().is_empty()).map(|name| (key(FILENAME), name)),
        );
        let mut files = self.bodies.read(body, &head.headers, base).await?;
        for (attributes, _) in &mut files {
            attributes.extend(own.iter().map(|(name, value)| (name, &**value)));
            // A header or a package cannot pass the request off as another's.
            if !own.is_empty() || attributes.weight() > peer.attributes.weight() {
                let ours = peer.attributes.to_map().into_iter().filter(|(name, _)| *name != PATH);
                let changed: Vec<_> = ours.filter(|(name, value)| attributes.get(name) != Some(value)).collect();
                attributes.extend(changed.into_iter().map(|(name, value)| (name.clone(), value.clone())));
            }
        }
        let host = header(&head.headers, HOST.as_str()).unwrap_or_default();
        let post = Post { files, url: ["http://", host, &self.options.path].into_iter().collect() };
        if is_true(&head.headers, "x-prefer-acknowledge-uri") {
            return self.hold(post);
        }
        self.deliver(post, self.options.status).await
    }

    async fn deliver(&self, post: Post, status: StatusCode) -> Result<Response, Refusal> {
        self.inbox.deliver(post).await.then(|| response(status, &[], "")).ok_or_else(unavailable)
    }

    /// NiFi's two steps: the data counts as received only when the client deletes its hold.
    fn hold(&self, post: Post) -> Result<Response, Refusal> {
        let (id, mut holds) = (uuid::Uuid::new_v4().to_string(), self.holds.lock());
        if holds.len() >= MAX_HOLDS {
            return Err(unavailable());
        }
        let location = format!("{}/holds/{id}", self.options.path.trim_end_matches('/'));
        holds.insert(id.clone(), post);
        let (holds, limit) = (Arc::downgrade(&self.holds), self.options.unconfirmed);
        tokio::spawn(async move {
            tokio::time::sleep(limit).await;
            holds.upgrade().map(|holds| holds.lock().remove(&id).is_some())
        });
        let headers = [("location", location.as_str()), ("x-location-uri-intent", "flowfile-hold")];
        Ok(response(StatusCode::SEE_OTHER, &headers, location.clone()))
    }
}
