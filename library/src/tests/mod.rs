//! The library on real files, with a toy console.

mod finding;
mod saves;
mod setup;
