//! Warnings. One that would repeat for link after link is given once, with a count.

use crate::report::{Place, Report};
use crate::xml::Element;
use std::collections::HashMap;

const UNEXPANDED: &str = "it is not expanded, so whatever it would add is missing; run xacro on the file first";

pub struct Notes<'a> {
    report: &'a Report,
    /// Each message with its first place, and how often it has come up again.
    warnings: Vec<(Place, String, usize)>,
    known: HashMap<(String, String), usize>,
}

impl<'a> Notes<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self { report, warnings: Vec::new(), known: HashMap::new() }
    }

    pub fn warn(&mut self, element: Element, message: impl Into<String>) {
        self.warnings.push((element.place(), message.into(), 0));
    }

    pub fn warn_once(&mut self, element: Element, message: &str) {
        let next = self.warnings.len();
        match *self.known.entry((element.tag().into(), message.into())).or_insert(next) {
            first if first < next => self.warnings[first].2 += 1,
            _ => self.warn(element, message),
        }
    }

    pub fn ignore(&mut self, element: Element) {
        let is_macro = element.tag().starts_with("xacro:");
        self.warn_once(element, if is_macro { UNEXPANDED } else { "it is not supported, and is ignored" });
    }

    /// Warns of every other attribute.
    pub fn expect(&mut self, element: Element, attributes: &[&str]) {
        for (name, _) in element.attributes().filter(|(name, _)| *name != "name" && !attributes.contains(name)) {
            self.warn_once(element, &format!("{name} is not supported, and is ignored"));
        }
    }

    /// The first child with each of these tags. Warns of repeats, and of children that are not among the `others`.
    pub fn children<'e, const N: usize>(
        &mut self,
        element: Element<'e>,
        tags: [&str; N],
        others: &[&str],
    ) -> [Option<Element<'e>>; N] {
        let mut found = [None; N];
        for child in element.children().filter(|child| !others.contains(&child.tag())) {
            match tags.iter().position(|&tag| tag == child.tag()) {
                Some(index) if found[index].is_none() => found[index] = Some(child),
                Some(_) => self.warn_once(child, "it repeats an earlier one, and is ignored"),
                None => self.ignore(child),
            }
        }
        found
    }
}

/// So that an error comes with the warnings so far.
impl Drop for Notes<'_> {
    fn drop(&mut self) {
        self.warnings.sort_by_key(|(place, ..)| place.line);
        for (place, message, repeats) in self.warnings.drain(..) {
            let more = if repeats > 0 { format!(" (here and in {repeats} more)") } else { String::new() };
            self.report.warn(place, message + &more);
        }
    }
}
