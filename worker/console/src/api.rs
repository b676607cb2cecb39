//! The routes under `/api/v1`.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Query, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use weir_flow::status::Status;

use crate::{Group, Groups, Refusal, blocking, internal, not_running};

pub fn routes() -> Router<Groups> {
    Router::new()
        .route("/groups", get(async |State(groups): State<Groups>| groups.statuses().await.map(Json)))
        .nest("/provenance", crate::provenance::routes())
        .route("/status", get(status))
        .route("/drain", post(|group| drain(group, true)).delete(|group| drain(group, false)))
}

/// The group that `?group=` names, or the only one.
pub struct Chosen(pub Arc<dyn Group>);

impl FromRequestParts<Groups> for Chosen {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, groups: &Groups) -> Result<Self, Refusal> {
        #[derive(Deserialize)]
        struct Choice {
            group: Option<String>,
        }

        let choice = Query::<Choice>::try_from_uri(&parts.uri).map_err(|bad| (bad.status(), bad.body_text()))?;
        let groups = groups.list();
        let names = || groups.iter().map(|group| group.name()).collect::<Vec<_>>().join(", ");
        match (&groups[..], choice.0.group) {
            ([], _) => Err(not_running()),
            ([only], None) => Ok(Self(only.clone())),
            (_, None) => Err((StatusCode::BAD_REQUEST, format!("add ?group= with one of {}\n", names()))),
            (_, Some(name)) => {
                let found = groups.iter().find(|group| group.name() == name).cloned();
                found.map(Self).ok_or_else(|| (StatusCode::NOT_FOUND, format!("the groups here are {}\n", names())))
            }
        }
    }
}

async fn status(Chosen(group): Chosen) -> Result<Json<Status>, Refusal> {
    blocking(move || Json(group.status())).await
}

async fn drain(Chosen(group): Chosen, draining: bool) -> Result<Json<Status>, Refusal> {
    blocking(move || group.set_draining(draining).map(|()| Json(group.status()))).await?.map_err(internal)
}
