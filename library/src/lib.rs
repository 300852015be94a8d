//! The player's games, found by their content.
