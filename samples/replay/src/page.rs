//! Puts the page's files and the recording together as one document.

use std::io::{self, Write};

use serde_json::Value;

const PAGE: &str = include_str!("../page/page.html");
const STYLE: &str = include_str!("../page/style.css");
/// They share one scope, in this order.
const SCRIPTS: &[&str] = &[
    include_str!("../page/common.js"),
    include_str!("../page/stream.js"),
    include_str!("../page/moment.js"),
    include_str!("../page/history.js"),
    include_str!("../page/level.js"),
    include_str!("../page/timelines.js"),
    include_str!("../page/plan.js"),
    include_str!("../page/floors.js"),
    include_str!("../page/map.js"),
    include_str!("../page/overlay.js"),
    include_str!("../page/wording.js"),
    include_str!("../page/inspector.js"),
    include_str!("../page/plot.js"),
    include_str!("../page/chart.js"),
    include_str!("../page/jobs.js"),
    include_str!("../page/player.js"),
    include_str!("../page/display.js"),
    include_str!("../page/address.js"),
    include_str!("../page/keys.js"),
    include_str!("../page/controls.js"),
    include_str!("../page/main.js"),
];

pub fn write(data: &Value, out: &mut impl Write) -> io::Result<()> {
    // Only `<` can end a script element or start a comment in one. JSON has it only inside strings.
    let data = data.to_string().replace('<', "\\u003c");
    // The data goes in last, so that nothing in it is taken for a placeholder.
    let page = PAGE.replace("{{style}}", STYLE).replace("{{script}}", &SCRIPTS.join("\n"));
    out.write_all(page.replace("{{data}}", &data).as_bytes())
}
