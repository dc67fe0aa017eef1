//! The routes with what each has declared of itself, which the middleware and the OpenAPI document
//! both go by.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::http::Method;
use indexmap::IndexMap;
use utoipa::openapi::path::Operation;
use utoipa::openapi::{OpenApi, PathItem};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::diagnostic::ErrorCode;
use crate::server::App;
use crate::server::auth::Access;

/// A handler with its `#[utoipa::path]`, and who may call it.
pub struct Route {
    access: Access,
    errors: Vec<ErrorCode>,
    handler: UtoipaMethodRouter<Arc<App>>,
}

impl Route {
    pub fn new(access: Access, handler: UtoipaMethodRouter<Arc<App>>) -> Self {
        Self { access, errors: Vec::new(), handler }
    }

    /// Documents errors whose status not every route has.
    pub fn failing_with(mut self, errors: &[ErrorCode]) -> Self {
        self.errors.extend(errors);
        self
    }

    /// Documents the errors of the database.
    pub fn using_the_store(self) -> Self {
        self.failing_with(&[ErrorCode::StoreUnavailable, ErrorCode::StoreFailed])
    }
}

/// What one method of one route has declared.
pub struct Terms {
    pub access: Access,
    /// Its `#[utoipa::path]` has a `request_body`. Any other request's body is discarded.
    pub takes_body: bool,
    pub errors: Vec<ErrorCode>,
}

#[derive(Default)]
pub struct RouteTable {
    /// By the route's path as declared, such as `/v1/watches/{name}`.
    paths: IndexMap<String, HashMap<Method, Terms>>,
}

impl RouteTable {
    /// Adds the routes to `document`, and gives their router and their table.
    pub fn build(document: OpenApi, routes: Vec<Route>) -> (Router<Arc<App>>, OpenApi, Self) {
        let mut router = OpenApiRouter::with_openapi(document);
        let mut table = Self::default();
        for Route { access, errors, handler } in routes {
            let (_, declared, _) = &handler;
            for (path, item) in &declared.paths {
                for (method, operation) in operations(item) {
                    let terms = Terms {
                        access,
                        takes_body: operation.request_body.is_some(),
                        errors: errors.clone(),
                    };
                    table.paths.entry(path.clone()).or_default().insert(method, terms);
                }
            }
            router = router.routes(handler);
        }
        let (router, document) = router.split_for_parts();
        (router, document, table)
    }

    /// For a page that is no part of the API, and so has no [`Route`].
    pub fn open_page(&mut self, path: &str) {
        let terms = Terms { access: Access::Open, takes_body: false, errors: Vec::new() };
        self.paths.entry(path.into()).or_default().insert(Method::GET, terms);
    }

    pub fn paths_as_listed(&self) -> impl Iterator<Item = &str> {
        self.paths.keys().map(String::as_str)
    }

    /// `path` is that of the route that matched, if any did.
    pub fn terms(&self, method: &Method, path: Option<&str>) -> Option<&Terms> {
        let method = if method == Method::HEAD { &Method::GET } else { method };
        self.paths.get(path?)?.get(method)
    }

    /// Who may make a request for which no route has declared terms.
    pub fn access_without_terms(&self, path: Option<&str>) -> Access {
        let Some(path) = path else { return Access::Known };
        let Some(methods) = self.paths.get(path) else { return Access::Closed };
        // No handler runs for a method that the route lacks. Forgetting to POST is a common slip, so
        // whoever may send a body here gets the 405 that says so, and on an open route anyone does.
        if let Some(with_body) = methods.values().find(|terms| terms.takes_body) {
            with_body.access
        } else if methods.values().all(|terms| terms.access == Access::Open) {
            Access::Open
        } else {
            Access::Closed
        }
    }

    /// The methods that some route has.
    pub fn methods(&self) -> Vec<Method> {
        let is_used =
            |method: &Method| self.paths.values().any(|methods| methods.contains_key(method));
        METHODS.into_iter().filter(is_used).collect()
    }
}

const METHODS: [Method; 5] =
    [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

fn operations(item: &PathItem) -> impl Iterator<Item = (Method, &Operation)> {
    let by_method = [
        (Method::GET, &item.get),
        (Method::POST, &item.post),
        (Method::PUT, &item.put),
        (Method::PATCH, &item.patch),
        (Method::DELETE, &item.delete),
    ];
    by_method.into_iter().filter_map(|(method, operation)| Some((method, operation.as_ref()?)))
}

#[cfg(test)]
mod tests {
    use utoipa_axum::routes;

    use super::*;
    use crate::server::auth::Scope;

    #[utoipa::path(put, path = "/v1/things", request_body = String)]
    async fn put_things() {}

    fn table() -> RouteTable {
        let route = Route::new(Access::Scope(Scope::Write), routes!(put_things));
        RouteTable::build(OpenApi::default(), vec![route]).2
    }

    #[test]
    fn what_no_route_has_declared_is_closed() {
        assert!(table().terms(&Method::DELETE, Some("/v1/things")).is_none());
        assert_eq!(table().access_without_terms(Some("/v1/things")), Access::Scope(Scope::Write));
        assert_eq!(table().access_without_terms(Some("/v1/new")), Access::Closed);
    }

    #[test]
    fn a_body_belongs_to_the_declaration_and_not_to_the_method() {
        let table = table();
        let terms = table.terms(&Method::PUT, Some("/v1/things")).unwrap();
        assert_eq!((terms.access, terms.takes_body), (Access::Scope(Scope::Write), true));
        assert_eq!(table.methods(), [Method::PUT]);
    }
}
