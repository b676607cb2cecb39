//! The worker's HTTP API. Probes and metrics are open; everything under `/api` needs the bearer token.

mod api;
mod auth;
mod metrics;
mod provenance;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Router, middleware};
use parking_lot::RwLock;
use weir_flow::status::Status;

pub use crate::provenance::Provenance;

/// A running group. Its calls may block.
pub trait Group: Send + Sync {
    fn name(&self) -> &str;

    fn status(&self) -> Status;

    fn provenance(&self) -> &dyn Provenance;

    fn is_draining(&self) -> bool;

    /// Stops or resumes the sources, for this run and for later ones.
    fn set_draining(&self, draining: bool) -> io::Result<()>;
}

/// The groups of this process: none while it starts or stops.
#[derive(Clone, Default)]
pub struct Groups(Arc<RwLock<Vec<Arc<dyn Group>>>>);

impl Groups {
    pub fn set(&self, groups: Vec<Arc<dyn Group>>) {
        *self.0.write() = groups;
    }

    fn list(&self) -> Vec<Arc<dyn Group>> {
        self.0.read().clone()
    }

    async fn statuses(&self) -> Result<Vec<Status>, Refusal> {
        let groups = self.list();
        blocking(move || groups.iter().map(|group| group.status()).collect()).await
    }
}

/// Serves until it is dropped. The token's file is read for each request, so it may change.
pub async fn serve(listener: tokio::net::TcpListener, groups: Groups, token_file: PathBuf) -> io::Result<()> {
    let api = api::routes().layer(middleware::from_fn_with_state(Arc::new(token_file), auth::require_token));
    let routes = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(scrape))
        .nest("/api/v1", api);
    axum::serve(listener, routes.with_state(groups)).await
}

type Refusal = (StatusCode, String);

fn internal(cause: impl std::fmt::Display) -> Refusal {
    (StatusCode::INTERNAL_SERVER_ERROR, format!("{cause}\n"))
}

/// Keeps a call that may wait for a lock or a disk off the threads that answer probes.
async fn blocking<T: Send + 'static>(call: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(call).await.map_err(internal)
}

fn not_running() -> Refusal {
    (StatusCode::SERVICE_UNAVAILABLE, "starting or stopping\n".to_owned())
}

async fn readiness(State(groups): State<Groups>) -> Result<&'static str, Refusal> {
    match groups.list() {
        groups if groups.is_empty() => Err(not_running()),
        groups if groups.iter().any(|it| it.is_draining()) => {
            Err((StatusCode::SERVICE_UNAVAILABLE, "draining\n".into()))
        }
        _ => Ok("ok\n"),
    }
}

async fn scrape(State(groups): State<Groups>) -> Result<impl IntoResponse, Refusal> {
    let text = metrics::render(groups.statuses().await?).map_err(internal)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
