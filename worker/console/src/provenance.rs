//! The routes under `/api/v1/provenance`. They answer for all groups of the process, or for the one in `?group=`.

use std::io::{self, Read};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, Query as Parameters};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use weir_flow::{Fault, Id, Snapshot};
use weir_provenance::{
    Details, EventId, Findings, History, Lineage, MAX_EVENTS, Query, Shown, Source, Step, Unavailable,
};

use crate::api::Chosen;
use crate::{Group, Groups, Refusal, blocking, internal, not_running};

const CHUNK: u64 = 128 << 10;
/// Queries take turns, because each decodes blocks into the memory that the flow has too.
static TURNS: Semaphore = Semaphore::const_new(2);

/// A running group's past. Its calls may block.
pub trait Provenance {
    /// What its volume has.
    fn history(&self) -> History;

    /// What its bucket has, if it has one.
    fn archived(&self) -> Option<io::Result<Vec<History>>>;

    /// Queues a copy of a FlowFile. `copy` is its content, where the volume no longer has that.
    fn replay(&self, queue: &str, original: &Snapshot, copy: Option<Box<dyn Read + Send>>) -> Result<Id, Fault>;
}

pub fn routes() -> Router<Groups> {
    Router::new()
        .route("/search", post(search))
        .route("/related", post(related))
        .route("/lineage/{flowfile}", get(lineage))
        .route("/events/{id}", get(event))
        .route("/events/{id}/content", get(content))
        .route("/events/{id}/replay", post(replay))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Flags {
    group: Option<String>,
    archive: bool,
    before: bool,
    limit: Option<usize>,
}

struct Scope {
    groups: Vec<Arc<dyn Group>>,
    flags: Flags,
}

impl FromRequestParts<Groups> for Scope {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, all: &Groups) -> Result<Self, Refusal> {
        let flags = Parameters::<Flags>::try_from_uri(&parts.uri).map_err(|bad| (bad.status(), bad.body_text()))?.0;
        let groups = match flags.group {
            Some(_) => vec![Chosen::from_request_parts(parts, all).await?.0],
            None => all.list(),
        };
        if groups.is_empty() { Err(not_running()) } else { Ok(Self { groups, flags }) }
    }
}

impl Scope {
    async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = TURNS.acquire().await;
        blocking(move || (work(&self), turn).0).await?
    }

    fn local(&self) -> Vec<History> {
        self.groups.iter().map(|group| group.provenance().history()).collect()
    }

    /// `None` if no group has an archive.
    fn archived(&self) -> Result<Option<Vec<History>>, Unavailable> {
        let all: io::Result<Vec<_>> = self.groups.iter().filter_map(|group| group.provenance().archived()).collect();
        let all = all.map_err(|error| Unavailable::Unreadable(format!("the archive cannot be read: {error}")))?;
        Ok((!all.is_empty()).then(|| all.concat()))
    }

    fn searched(&self) -> Result<Vec<History>, Refusal> {
        if !self.flags.archive {
            return Ok(self.local());
        }
        let none = || (StatusCode::BAD_REQUEST, "no group here has spec.repositories.archive\n".to_owned());
        self.archived().map_err(refuse)?.ok_or_else(none)
    }

    /// The bucket is asked only for what the volumes no longer have.
    fn anywhere<T>(&self, find: impl Fn(&[History]) -> Result<T, Unavailable>) -> Result<T, Refusal> {
        let local = self.local();
        let found = find(&local).or_else(|refusal| match refusal {
            Unavailable::NoInput => Err(refusal),
            _ => find(&[local, self.archived()?.ok_or(refusal)?].concat()),
        });
        found.map_err(refuse)
    }
}

fn refuse(cause: Unavailable) -> Refusal {
    let status = match cause {
        Unavailable::NoEvent(_) => StatusCode::NOT_FOUND,
        Unavailable::NoInput => StatusCode::CONFLICT,
        Unavailable::NoContent(_) => StatusCode::GONE,
        Unavailable::Unreadable(_) => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, format!("{cause}\n"))
}

#[derive(Serialize)]
struct Page {
    #[serde(flatten)]
    found: Findings,
    next: Option<Query>,
}

async fn search(scope: Scope, Json(query): Json<Query>) -> Result<Json<Page>, Refusal> {
    let page = move |histories: Vec<History>| {
        let found = histories.search(&query);
        Json(Page { next: query.next(&found), found })
    };
    scope.run(move |scope| scope.searched().map(page)).await
}

async fn related(scope: Scope, Json(step): Json<Step>) -> Result<Json<Findings>, Refusal> {
    scope.run(move |scope| Ok(Json(scope.searched()?.related(&step)))).await
}

async fn lineage(scope: Scope, Path(flowfile): Path<Id>) -> Result<Json<Lineage>, Refusal> {
    let limit = scope.flags.limit.unwrap_or(MAX_EVENTS);
    scope.run(move |scope| Ok(Json(weir_provenance::lineage(&scope.searched()?, flowfile, limit)))).await
}

async fn event(scope: Scope, Path(id): Path<EventId>) -> Result<Json<Shown>, Refusal> {
    scope.run(move |scope| Ok(Json(scope.anywhere(|all| Details::find(all, id))?.into()))).await
}

async fn content(scope: Scope, Path(id): Path<EventId>) -> Result<impl IntoResponse, Refusal> {
    let before = scope.flags.before;
    let open = move |all: &[History]| Details::find(all, id)?.content(all, before);
    let (size, reader) = scope.run(move |scope| scope.anywhere(open)).await?;
    let chunks = futures::stream::try_unfold(reader, async |mut reader| {
        let read = move || {
            let mut chunk = Vec::new();
            let count = reader.by_ref().take(CHUNK).read_to_end(&mut chunk)?;
            io::Result::Ok((count > 0).then_some((chunk, reader)))
        };
        tokio::task::spawn_blocking(read).await?
    });
    // A browser must never run it.
    let inert = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, "attachment"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((inert, [(CONTENT_LENGTH, size)], Body::from_stream(chunks)))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Replayed {
    flow_file: Id,
    group: String,
    queue: String,
}

async fn replay(scope: Scope, Path(id): Path<EventId>) -> Result<Json<Replayed>, Refusal> {
    scope
        .run(move |scope| {
            let details = scope.anywhere(|all| Details::find(all, id))?;
            let input = details.before.as_ref().zip(details.summary.queue.as_deref());
            let (original, queue) = input.ok_or_else(|| refuse(Unavailable::NoInput))?;
            let group = scope.groups.iter().find(|group| group.name() == details.summary.group);
            let group = group.ok_or_else(|| refuse(Unavailable::NoEvent(id)))?;
            // Content that the group's volume still has is shared, and other content is copied in.
            let copy = match details.content(&[group.provenance().history()], true) {
                Ok(_) => None,
                Err(_) => Some(scope.anywhere(|all| details.content(all, true))?.1),
            };
            match group.provenance().replay(queue, original, copy) {
                Ok(flow_file) => Ok(Json(Replayed { flow_file, group: group.name().into(), queue: queue.into() })),
                Err(Fault::Data(cause)) => Err((StatusCode::CONFLICT, cause + "\n")),
                Err(fault) => Err(internal(fault)),
            }
        })
        .await
}
