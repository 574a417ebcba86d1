//! The `[[link]]` tables of a scene file.

use throng::{LinkKind, NavLink};

use super::values::Value;
use crate::error::SceneError;

pub(super) fn read(root: Value<'_>) -> Result<Vec<NavLink>, SceneError> {
    root.tables("link", &["kind", "from", "to", "both_ways"])?.into_iter().map(link).collect()
}

fn link(table: Value<'_>) -> Result<NavLink, SceneError> {
    let end = |key| table.get(key).ok_or_else(|| table.error(format_args!("it needs `{key}`")))?.point();
    let kind = table.get("kind").map_or(Ok(LinkKind::Jump), kind)?;
    let mut link = NavLink::new(kind, end("from")?, end("to")?);
    link.both_ways = table.get("both_ways").map_or(Ok(link.both_ways), Value::read)?;
    Ok(link)
}

fn kind(value: Value<'_>) -> Result<LinkKind, SceneError> {
    match value.text()? {
        "jump" => Ok(LinkKind::Jump),
        "drop" => Ok(LinkKind::Drop),
        "ladder" => Ok(LinkKind::Ladder),
        _ => Err(value.expected("\"jump\", \"drop\" or \"ladder\"")),
    }
}
