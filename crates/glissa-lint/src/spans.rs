//! A set of stretches of the source.

use glissa_ir::Function;
use glissa_source::Span;

/// From the name of a function to its closing brace.
pub fn whole_span(function: &Function) -> Span {
    function.span.to(function.end)
}

/// They are sorted by their starts. Each is made to end no sooner than those before it. So to find whether any covers a
/// place, it is enough to look at the last that starts before it.
pub struct Spans(Vec<Span>);

impl Spans {
    pub fn new(mut spans: Vec<Span>) -> Spans {
        spans.sort_by_cached_key(|span| span.position());
        for index in 1..spans.len() {
            spans[index] = spans[index].to(spans[index - 1].end().max(spans[index].start()));
        }
        Spans(spans)
    }

    /// Whether a span starts within any of them.
    pub fn contain(&self, span: Span) -> bool {
        let start = span.start();
        let before = self.0.partition_point(|own| own.start() <= start);
        self.0[..before].last().is_some_and(|own| own.end() >= start)
    }

    /// Whether any of them starts within a span.
    pub fn any_within(&self, span: Span) -> bool {
        let first = self.0.partition_point(|own| own.start() < span.start());
        self.0.get(first).is_some_and(|own| own.start() <= span.end())
    }
}
