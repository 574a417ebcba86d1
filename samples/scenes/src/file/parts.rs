//! Cuts a scene file into parts that are parsed one at a time, since a TOML tree takes many times the room of its text.
//!
//! The `[[agent]]` tables go in batches. All the rest is one part. Blank lines and comment lines are in none.

use std::ops::Range;

use toml_parser::lexer::{Token, TokenKind};

/// The most text in a part, and the most tables and dots, each of which may take a kilobyte.
pub(super) const MAX_PART_BYTES: usize = 8 << 20;
pub(super) const MAX_PART_TABLES: usize = 500_000;
/// A batch ends before the first agent that comes after this much.
const BATCH_BYTES: usize = 32 << 10;
/// Two brackets, a key and what follows it.
const HEADER_TOKENS: usize = 4;

/// Whole lines of the file.
#[derive(Default)]
pub(super) struct Part {
    ranges: Vec<Range<usize>>,
    bytes: usize,
    tables: usize,
}

impl Part {
    pub fn text(&self, file: &str) -> String {
        self.ranges.iter().map(|range| &file[range.clone()]).collect()
    }

    /// Where a byte of its [`text`](Self::text) is in the file.
    pub fn in_file(&self, mut offset: usize) -> usize {
        for range in &self.ranges {
            if offset < range.len() {
                return range.start + offset;
            }
            offset -= range.len();
        }
        self.ranges.last().map_or(0, |last| last.end)
    }

    fn push(&mut self, line: &Line) {
        self.bytes += line.range.len();
        self.tables += line.tables;
        match self.ranges.last_mut() {
            Some(last) if last.end == line.range.start => last.end = line.range.end,
            _ => self.ranges.push(line.range.clone()),
        }
    }
}

#[derive(Default)]
pub(super) struct Parts {
    pub rest: Part,
    pub agents: Vec<Part>,
    pub agent_count: usize,
}

/// A line, or several if a string spans them.
#[derive(Default)]
struct Line {
    range: Range<usize>,
    /// Its first tokens, but for white space and comments.
    start: Vec<Token>,
    /// Whether it starts outside every bracket.
    is_outermost: bool,
    /// The tables that it may make: one for each header, brace, and dot in a key.
    tables: usize,
}

enum Header {
    Agent,
    /// Such as `[agent.sight]`, which belongs to the last agent however far back that is.
    InAgent,
    Other,
}

impl Line {
    fn header(&self, text: &str) -> Option<Header> {
        let brackets =
            self.start.iter().take_while(|token| token.kind() == TokenKind::LeftSquareBracket).count();
        if !self.is_outermost || brackets == 0 {
            return None;
        }
        let [key, next, ..] = self.start[brackets..] else { return Some(Header::Other) };
        Some(match &text[key.span().start()..key.span().end()] {
            "agent" | "\"agent\"" | "'agent'" if brackets == 2 && next.kind() != TokenKind::Dot => {
                Header::Agent
            }
            "agent" | "\"agent\"" | "'agent'" => Header::InAgent,
            _ => Header::Other,
        })
    }
}

/// Calls `visit` for each line that has more than a comment.
fn each_line<E>(text: &str, mut visit: impl FnMut(&Line) -> Result<(), E>) -> Result<(), E> {
    let mut line = Line { is_outermost: true, ..Line::default() };
    let mut depth = 0usize;
    // Since the last comma or line end. They are in a key if `=` follows, or the line is a header.
    let mut dots = 0;
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::Whitespace | TokenKind::Comment => continue,
            TokenKind::Newline | TokenKind::Eof => {
                line.range.end = token.span().end();
                if let Some(first) = line.start.first() {
                    let is_header = line.is_outermost && first.kind() == TokenKind::LeftSquareBracket;
                    line.tables += if is_header { 1 + dots } else { 0 };
                    visit(&line)?;
                }
                line.range.start = line.range.end;
                line.start.clear();
                line.is_outermost = depth == 0;
                line.tables = 0;
                dots = 0;
                continue;
            }
            TokenKind::LeftSquareBracket => depth += 1,
            TokenKind::LeftCurlyBracket => {
                depth += 1;
                line.tables += 1;
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
            TokenKind::Dot => dots += 1,
            TokenKind::Comma => dots = 0,
            TokenKind::Equals => line.tables += std::mem::take(&mut dots),
            _ => {}
        }
        if line.start.len() < HEADER_TOKENS {
            line.start.push(token);
        }
    }
    Ok(())
}

/// The error is where the table starts in which a part passes a limit.
pub(super) fn split(text: &str) -> Result<Parts, usize> {
    let mut parts = Parts::default();
    let mut is_in_agent = false;
    let mut table_start = 0;
    each_line(text, |line| {
        if let Some(header) = line.header(text) {
            table_start = line.range.start;
            is_in_agent = !matches!(header, Header::Other);
            if matches!(header, Header::Agent) {
                parts.agent_count += 1;
                if parts.agents.last().is_none_or(|batch| batch.bytes >= BATCH_BYTES) {
                    parts.agents.push(Part::default());
                }
            }
        }
        let part = parts.agents.last_mut().filter(|_| is_in_agent).unwrap_or(&mut parts.rest);
        part.push(line);
        if part.bytes > MAX_PART_BYTES || part.tables > MAX_PART_TABLES { Err(table_start) } else { Ok(()) }
    })?;
    Ok(parts)
}
