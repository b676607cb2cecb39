//! ListenHTTP. Requests are read on the runtime and left in an [`Inbox`]; each trigger turns all that are there into
//! FlowFiles, and their answers go out together once those are on disk.

mod body;
mod inbox;
mod requests;
mod server;
mod spelling;

use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use weir_expression::java::regex::Regex;
use weir_flow::{
    ConfigError, Context, Declaration, EventKind, Example, Input, Kind, Level, Processor, Property, Result, Scope,
    Session, Settings, Size, Supply,
};
use weir_processors::choices;
use weir_processors::common::{FILENAME, REGEX, SUCCESS, key};

use self::inbox::{Inbox, Payload};
use self::requests::Endpoint;
use self::server::Server;

const PORTS: Kind = Kind::Integer(1, 65_535);
const NO_TLS: &str = "Weir has no SSL context service yet; end TLS at an ingress or in a service mesh";
const NO_RECORDS: &str = "Weir has no record readers and writers yet";

const BASE_PATH: Property =
    Property::new("Base Path", Kind::AnyText, "The path to post to, with no `/` at either end.")
        .default("contentListener")
        .scope(Scope::Environment);
const PORT: Property = Property::new("Listening Port", PORTS, "The TCP port.").required().scope(Scope::Environment);
const HEALTH_PORT: Property = Property::new(
    "Listening Port for Health Check Requests",
    PORTS,
    "A second port that takes no data and only answers `GET /<Base Path>/healthcheck`, as the first one does too.",
)
.aliases(&["health-check-port"])
.scope(Scope::Environment);
const SSL: Property =
    Property::new("SSL Context Service", Kind::Service("SSLContextProvider"), "Serves TLS.").unsupported(NO_TLS);
const PROTOCOLS: Property = Property::new(
    "HTTP Protocols",
    Kind::Choice(&[("HTTP_1_1", "http/1.1"), ("H2_HTTP_1_1", "h2 http/1.1"), ("H2", "h2")]),
    "What is offered over TLS.",
)
.default("HTTP_1_1")
.only_when(&[(SSL.name, &[])]);
const CLIENT_AUTHENTICATION: Property = Property::new(
    "Client Authentication",
    choices!["AUTO", "WANT", "REQUIRED", "NONE"],
    "Whether clients must show a certificate.",
)
.aliases(&["client-authentication"])
.default("AUTO")
.only_when(&[(SSL.name, &[])]);
const SUBJECT: Property = Property::new("Authorized Subject DN Pattern", REGEX, "What a client's subject must match.")
    .aliases(&["Authorized DN Pattern"])
    .default(".*")
    .unsupported(NO_TLS);
const ISSUER: Property = Property::new("Authorized Issuer DN Pattern", REGEX, "What a client's issuer must match.")
    .aliases(&["authorized-issuer-dn-pattern"])
    .default(".*")
    .unsupported(NO_TLS);
const UNCONFIRMED: Property = Property::new(
    "Max Unconfirmed Flowfile Time",
    Kind::Duration,
    "How long data posted with `x-prefer-acknowledge-uri: true` waits for the `DELETE` that confirms it.",
)
.default("60 secs");
const HEADERS: Property =
    Property::new("HTTP Headers for Attributes", REGEX, "Headers whose whole name matches become attributes.")
        .aliases(&["HTTP Headers to receive as Attributes (Regex)"]);
const HEADER_SIZE: Property =
    Property::new("Request Header Maximum Size", Kind::Size, "A request with more headers than this gets 431.")
        .default("8 KB");
const RETURN_CODE: Property =
    Property::new("Return Code", Kind::Integer(200, 599), "The status for a request whose data is safe.")
        .default("200");
const MULTIPART_SIZE: Property =
    Property::new("Multipart Request Max Size", Kind::Size, "A larger `multipart/form-data` request gets 413.")
        .aliases(&["multipart-request-max-size"])
        .default("1 MB");
const MULTIPART_BUFFER: Property = Property::new(
    "Multipart Read Buffer Size",
    Kind::Size,
    "Tunes NiFi's temporary files and never changes a result. Weir streams parts to their content.",
)
.aliases(&["multipart-read-buffer-size"])
.default("512 KB");
const THREADS: Property = Property::new(
    "Maximum Thread Pool Size",
    Kind::Integer(8, 1000),
    "The most large, compressed or multipart requests that are read at once; fewer if memory is short.",
)
.aliases(&["max-thread-pool-size"])
.default("200");
const READER: Property = Property::new("Record Reader", Kind::Service("RecordReaderFactory"), "Parses each body.")
    .aliases(&["record-reader"])
    .unsupported(NO_RECORDS);
const WRITER: Property = Property::new("Record Writer", Kind::Service("RecordSetWriterFactory"), "Writes the records.")
    .aliases(&["record-writer"])
    .only_when(&[(READER.name, &[])]);

pub static DECLARATION: Declaration = Declaration {
    properties: &[
        BASE_PATH,
        PORT,
        HEALTH_PORT,
        SSL,
        PROTOCOLS,
        CLIENT_AUTHENTICATION,
        SUBJECT,
        ISSUER,
        UNCONFIRMED,
        HEADERS,
        HEADER_SIZE,
        RETURN_CODE,
        MULTIPART_SIZE,
        MULTIPART_BUFFER,
        THREADS,
        READER,
        WRITER,
    ],
    relationships: &[SUCCESS],
    input: Input::Forbidden,
    writes: &[
        (FILENAME, "The request's `filename` header, if it has one."),
        ("restlistener.remote.source.host", "The client's address."),
        ("restlistener.request.uri", "The request's path."),
        ("restlistener.remote.user.dn", "`none`."),
        ("restlistener.remote.issuer.dn", "`none`."),
        ("http.headers.multipart.<name>", "Each header of a part."),
        ("http.multipart.<detail>", "A part's `name`, `filename`, `content.type` and `size`."),
        ("http.multipart.fragments.sequence.number", "A part's position, from 1."),
        ("http.multipart.fragments.total.number", "How many parts there are."),
    ],
    serial: true,
    listens: Some(&PORT),
    example: Some(Example {
        properties: &[("Listening Port", "8080"), ("Base Path", "orders"), ("HTTP Headers for Attributes", "shop")],
        given: &[(&[("shop", "north")], r#"{"id": 7}"#)],
        expect: &[("success", &[("shop", "north"), ("restlistener.request.uri", "/orders")], Some(r#"{"id": 7}"#))],
    }),
    ..Declaration::processor(
        "ListenHTTP",
        "Takes in the body of each POST, each of its parts, or each FlowFile packaged in it, gzipped or not. It answers \
         once the data is safe on disk, and with 503 while the flow cannot take more.",
        build,
    )
};

#[derive(Clone)]
struct Options {
    /// With its leading slash.
    path: String,
    port: u16,
    health_port: Option<u16>,
    unconfirmed: Duration,
    headers: Option<Regex>,
    header_size: usize,
    status: StatusCode,
    multipart_size: u64,
    threads: usize,
}

struct ListenHttp {
    options: Options,
    running: Option<(Server, Arc<Inbox>)>,
}

fn build(settings: &Settings) -> Result<Box<dyn Processor>, ConfigError> {
    let path: String = settings.get(&BASE_PATH)?;
    if path.starts_with('/')
        || path.ends_with('/')
        || path.contains(|c: char| !c.is_ascii_graphic() || "?#".contains(c))
    {
        return Err(ConfigError::at(&BASE_PATH, "write a path such as 'orders/new', with no '/' at either end"));
    }
    let options = Options {
        path: format!("/{path}"),
        port: settings.get(&PORT)?,
        health_port: settings.optional(&HEALTH_PORT)?,
        unconfirmed: settings.get(&UNCONFIRMED)?,
        headers: settings.parse(&HEADERS, Regex::new)?,
        header_size: settings.get::<Size>(&HEADER_SIZE)?.0.min(16 << 20) as usize,
        status: StatusCode::from_u16(settings.get(&RETURN_CODE)?)
            .map_err(|error| ConfigError::at(&RETURN_CODE, error))?,
        multipart_size: settings.get::<Size>(&MULTIPART_SIZE)?.0,
        threads: settings.get(&THREADS)?,
    };
    if options.health_port == Some(options.port) {
        return Err(ConfigError::at(&HEALTH_PORT, "it must differ from Listening Port"));
    }
    Ok(Box::new(ListenHttp { options, running: None }))
}

impl Processor for ListenHttp {
    fn start(&mut self, context: &Context) -> Result<()> {
        let inbox = Arc::new(Inbox::new(context));
        let endpoint = Endpoint::new(self.options.clone(), inbox.clone(), context);
        self.running = Some((Server::start(endpoint, context)?, inbox));
        Ok(())
    }

    fn trigger(&mut self, session: &mut Session) -> Result<()> {
        let Some((_, inbox)) = &self.running else { return Ok(()) };
        let (deliveries, complaint) = inbox.take();
        complaint.into_iter().for_each(|complaint| session.bulletin(Level::Warn, &complaint));
        let mut replies = Vec::with_capacity(deliveries.len());
        for (post, reply) in deliveries {
            for (mut attributes, payload) in post.files {
                let mut flowfile = session.create();
                if attributes.get(FILENAME).is_none() {
                    attributes.extend(flowfile.attributes.get(FILENAME).map(|name| (key(FILENAME), name.clone())));
                }
                *flowfile.attributes_mut() = attributes;
                match payload {
                    Payload::Small(bytes) => session.write(&mut flowfile, &bytes)?,
                    Payload::Written(content) => session.set_content(&mut flowfile, content),
                }
                session.report(&mut flowfile, EventKind::Receive, post.url.clone());
                session.transfer(flowfile, SUCCESS);
            }
            replies.push(reply);
        }
        if !replies.is_empty() {
            session.on_durable(move || replies.into_iter().for_each(|reply| _ = reply.send(())));
        }
        Ok(())
    }

    fn supply(&self) -> Supply {
        Supply::Listening
    }

    fn stop(&mut self) {
        if let Some((server, inbox)) = &mut self.running {
            inbox.close();
            server.stop();
        }
    }
}

impl Drop for ListenHttp {
    fn drop(&mut self) {
        self.stop();
        self.running.iter().for_each(|(_, inbox)| inbox.turn_away());
    }
}
