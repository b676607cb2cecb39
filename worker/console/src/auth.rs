//! The bearer token.

use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

pub async fn require_token(State(file): State<Arc<PathBuf>>, request: Request, next: Next) -> Response {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if let Some((_, given)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        let token = tokio::fs::read(&*file).await.unwrap_or_default();
        let token = token.trim_ascii();
        if !token.is_empty() && bool::from(token.ct_eq(given.trim().as_bytes())) {
            return next.run(request).await;
        }
    }
    let message = "send the worker's token as 'Authorization: Bearer TOKEN'\n";
    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], message).into_response()
}
