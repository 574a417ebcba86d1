//! Puts the page's files and the recording together as one document.

use std::io::{self, Write};

use serde_json::Value;

const PAGE: &str = include_str!("../../replay/page.html");
const STYLE: &str = include_str!("../../replay/style.css");
/// They share one scope, in this order.
const SCRIPTS: [&str; 8] = [
    include_str!("../../replay/common.js"),
    include_str!("../../replay/data.js"),
    include_str!("../../replay/plan.js"),
    include_str!("../../replay/map.js"),
    include_str!("../../replay/inspector.js"),
    include_str!("../../replay/charts.js"),
    include_str!("../../replay/player.js"),
    include_str!("../../replay/controls.js"),
];

pub fn write(data: &Value, out: &mut impl Write) -> io::Result<()> {
    // Only `<` can end a script element or start a comment in one. JSON has it only inside strings.
    let data = data.to_string().replace('<', "\\u003c");
    // The data goes in last, so that nothing in it is taken for a placeholder.
    let page = PAGE.replace("{{style}}", STYLE).replace("{{script}}", &SCRIPTS.join("\n"));
    out.write_all(page.replace("{{data}}", &data).as_bytes())
}
