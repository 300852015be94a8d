//! Finds where two trees of values part.

use serde_json::Value;

/// The path to the first leaf that differs, and both values.
pub(crate) fn first(path: &str, ours: &Value, theirs: &Value) -> Option<String> {
    match (ours, theirs) {
        _ if ours == theirs => None,
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            let at = ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs)?;
            first(&format!("{path}[{at:#06x}]"), &ours[at], &theirs[at])
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            Some(format!("{path}: {} items against {}", ours.len(), theirs.len()))
        }
        (Value::Object(ours), Value::Object(theirs)) => ours
            .iter()
            .find_map(|(key, ours)| first(&format!("{path}.{key}"), ours, theirs.get(key).unwrap_or(&Value::Null))),
        _ => Some(format!("{path}: {ours} against {theirs}")),
    }
}
