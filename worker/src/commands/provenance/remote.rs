//! A running worker's provenance, through its API.

use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use reqwest::{Client, Method, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use weir_provenance::{EventId, Findings, Query, Shown, Source, Step};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Remote {
    client: Client,
    /// With the parameters that every request has.
    url: Url,
    token: String,
    runtime: Handle,
}

impl Remote {
    pub fn new(url: &Url, token_file: &Path, flags: &[(&str, String)], runtime: &Handle) -> anyhow::Result<Self> {
        ensure!(matches!(url.scheme(), "http" | "https"), "--url: write it as http://HOST:PORT");
        let token = std::fs::read_to_string(token_file).with_context(|| {
            format!("cannot read the worker's token in {}; name its --token-file", token_file.display())
        })?;
        weir_bucket::install_tls();
        // The token is for the worker alone.
        let client = Client::builder().no_proxy().connect_timeout(CONNECT_TIMEOUT).build()?;
        let mut url = url.clone();
        url.query_pairs_mut().extend_pairs(flags);
        Ok(Self { client, url, token: token.trim().to_owned(), runtime: runtime.clone() })
    }

    /// The first worker that has an event.
    pub fn holder(workers: &[Self], id: EventId) -> anyhow::Result<(&Self, Shown)> {
        let mut refusals = Vec::new();
        for worker in workers {
            match worker.json(worker.request(Method::GET, &format!("events/{id}"), None)) {
                Ok(shown) => return Ok((worker, shown)),
                Err(error) => refusals.push(format!("{error:#}")),
            }
        }
        Err(anyhow!(refusals.join("\n")))
    }

    pub fn content(&self, id: EventId, before: bool) -> anyhow::Result<Box<dyn Read + Send>> {
        let request = self.request(Method::GET, &format!("events/{id}/content"), before.then_some("before"));
        Ok(Box::new(Download {
            response: self.send(request)?,
            rest: io::Cursor::default(),
            runtime: self.runtime.clone(),
        }))
    }

    pub fn replay(&self, id: EventId) -> anyhow::Result<serde_json::Value> {
        self.json(self.request(Method::POST, &format!("events/{id}/replay"), None))
    }

    fn request(&self, method: Method, path: &str, flag: Option<&str>) -> RequestBuilder {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/api/v1/provenance/{path}", self.url.path().trim_end_matches('/')));
        url.query_pairs_mut().extend_pairs(flag.map(|name| (name, "true")));
        self.client.request(method, url).bearer_auth(&self.token)
    }

    fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let answer = self.runtime.block_on(async {
            let response = request.send().await.map_err(reqwest::Error::without_url)?;
            let status = response.status();
            ensure!(status.is_success(), "{} ({status})", response.text().await?.trim());
            Ok(response)
        });
        answer.with_context(|| self.url.origin().ascii_serialization())
    }

    fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        Ok(self.runtime.block_on(self.send(request)?.json())?)
    }

    fn ask(&self, path: &str, question: &impl serde::Serialize) -> Findings {
        let answer = self.json(self.request(Method::POST, path, None).json(question));
        answer.unwrap_or_else(|error| Findings { problems: vec![format!("{error:#}")], ..Findings::default() })
    }
}

impl Source for Remote {
    fn search(&self, query: &Query) -> Findings {
        self.ask("search", query)
    }

    fn related(&self, step: &Step) -> Findings {
        self.ask("related", step)
    }
}

struct Download {
    response: Response,
    rest: io::Cursor<Vec<u8>>,
    runtime: Handle,
}

impl Read for Download {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.rest.position() == self.rest.get_ref().len() as u64 {
            let Some(chunk) = self.runtime.block_on(self.response.chunk()).map_err(io::Error::other)? else { break };
            self.rest = io::Cursor::new(chunk.into());
        }
        self.rest.read(into)
    }
}
