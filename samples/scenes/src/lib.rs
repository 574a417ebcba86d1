//! Scene files, generated levels and routes.
