//! The shape of a scene's trees, and the walks that `articulation/segments.wgsl` describes: as loops, or generated for
//! one shape.

/// Beyond this, generated kernels compile too slowly and spill too much.
const MOST_RESIDENT_SEGMENTS: usize = 24;
/// Each pass of a loop over a resident forest rewrites all that any pass may, so shorter loops cost less. But each is
/// another copy of the body to compile.
const MOST_GROUPS: usize = 3;
const LEAST_GROUP_SIZE: usize = 4;

/// A segment's place in its tree, as the shaders' struct has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Segment {
    pub parent: u32,
    pub root: u32,
    pub end: u32,
    pub form: u32,
}

impl Segment {
    pub const ROOT: u32 = 0;
    pub const WELD: u32 = 1;
    pub const SLIDE: u32 = 2;
    pub const HINGE: u32 = 3;
    /// And the next two.
    pub const BALL: u32 = 4;
    pub const KIND_BITS: u32 = 7;
    pub const FLOATS: u32 = 8;
    pub const HAS_BODY: u32 = 16;
    pub const HAS_SIBLING: u32 = 32;
    pub const ENDS_JOINT: u32 = 64;
}

/// Trees that are few and small enough to have kernels generated for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Forest {
    length: u8,
    segments: [[u8; 4]; MOST_RESIDENT_SEGMENTS],
}

impl Forest {
    pub const NONE: Self = Self { length: 0, segments: [[0; 4]; MOST_RESIDENT_SEGMENTS] };

    /// [`Forest::NONE`] if there are too many.
    pub fn of(segments: &[Segment]) -> Self {
        let mut forest = Self::NONE;
        if segments.len() <= MOST_RESIDENT_SEGMENTS {
            forest.length = segments.len() as u8;
            for (held, &Segment { parent, root, end, form }) in forest.segments.iter_mut().zip(segments) {
                *held = [parent, root, end, form].map(|word| word as u8);
            }
        }
        forest
    }

    /// A floating base with a hinge and a ball.
    pub(crate) fn sample() -> Self {
        let link = Segment::HAS_BODY | Segment::ENDS_JOINT;
        let [root, hinge] = [Segment::ROOT | Segment::HAS_BODY, Segment::HINGE | Segment::HAS_SIBLING | link];
        let ball = Segment::BALL;
        let shape = [(0, 5, root), (0, 2, hinge), (0, 5, ball), (2, 5, ball + 1), (3, 5, (ball + 2) | link)];
        Self::of(&shape.map(|(parent, end, form)| Segment { parent, root: 0, end, form: form | Segment::FLOATS }))
    }

    pub fn len(&self) -> usize {
        self.length.into()
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// A source with its `#each` lines written out.
    pub(crate) fn expand(&self, source: &str) -> Result<String, String> {
        let line = |line: &str| {
            let Some(directive) = line.trim_start().strip_prefix("#each ") else { return Ok(format!("{line}\n")) };
            let malformed = || format!("this is no walk: {line}");
            let (head, body) = directive.split_once(": ").ok_or_else(malformed)?;
            let (walk, link) = head.split_once(' ').unwrap_or((head, ""));
            let (step, then) = body.split_once(" then ").unwrap_or((body, ""));
            let write = if self.is_empty() || walk == "looped" { looped } else { generated };
            write(self, walk, link, step, then).map(|text| format!("{{ {text} }}\n")).ok_or_else(malformed)
        };
        source.lines().map(line).collect()
    }

    /// A statement, with `segment` as a constant.
    fn at(&self, index: usize, statement: &str) -> String {
        let [parent, root, end, form] = self.segments[index];
        format!("{{ let segment = segments::Segment({index}u, {parent}u, {root}u, {end}u, {form}u); {statement} }}")
    }

    fn end(&self, index: usize) -> usize {
        self.segments[index][2].into()
    }

    /// The segments at the top of a run of whole subtrees.
    fn tops(&self, first: usize, end: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first).filter(|&first| first < end), move |&top| {
            Some(self.end(top)).filter(|&next| next < end)
        })
    }

    fn tour(&self, index: usize, enter: &str, leave: &str) -> String {
        let below: String = self.tops(index + 1, self.end(index)).map(|child| self.tour(child, enter, leave)).collect();
        self.at(index, enter) + &below + &self.at(index, leave)
    }
}

fn generated(forest: &Forest, walk: &str, link: &str, step: &str, then: &str) -> Option<String> {
    let roots = || forest.tops(0, forest.len());
    let on_path = |index: usize| forest.at(index, &format!("if segments::leads_to(segment, {link}) {{ {step} }}"));
    let tree = |root: usize| {
        let mut steps = Vec::from_iter((root..forest.end(root)).map(|index| forest.at(index, step)));
        if walk == "up" {
            steps.reverse();
        }
        steps.concat() + &forest.at(root, then)
    };
    let group_size = forest.len().div_ceil(MOST_GROUPS).max(LEAST_GROUP_SIZE);
    let group = |first: usize| {
        let end = forest.len().min(first + group_size);
        format!(
            "{{ segments::group = vec2u({first}u, {end}u);
            var walk_at = {first}u;
            loop {{
                let segment = segments::load(walk_at); {step} walk_at++;
                continuing {{ break if walk_at == {end}u; }}
            }}
            segments::group = segments::NO_GROUP; }}"
        )
    };
    Some(match walk {
        "down" | "up" => roots().map(tree).collect(),
        "grouped" => (0..forest.len()).step_by(group_size).map(group).collect(),
        "tour" => roots().map(|root| forest.tour(root, step, then)).collect(),
        "path_down" => (0..forest.len()).map(|index| forest.at(index, step)).collect(),
        "path_up" => (0..forest.len()).rev().map(on_path).collect(),
        _ => return None,
    })
}

/// The tests are at the ends of these loops because lavapipe runs a `for` loop's body once more, masked off.
fn looped(_: &Forest, walk: &str, link: &str, step: &str, then: &str) -> Option<String> {
    let finish = format!("{{ let segment = segments::load(segments::crew); {then} }}");
    Some(match walk {
        "down" | "up" | "looped" | "grouped" => {
            let index =
                if walk == "up" { "segments::crew + walk_size - 1u - walked" } else { "segments::crew + walked" };
            format!(
                "let walk_size = segments::crew_size();
                var walked = 0u;
                loop {{
                    let segment = segments::load({index}); {step} walked++;
                    continuing {{ break if walked >= walk_size; }}
                }}
                {finish}"
            )
        }
        "tour" => format!(
            "var walk_at = segments::crew;
            var entering = true;
            var toured = false;
            loop {{
                let segment = segments::load(walk_at);
                if entering {{ {step} }}
                let leaving = !entering || segment.end == walk_at + 1u;
                if leaving {{ {then} }}
                toured = leaving && segments::is_root(segment);
                entering = !leaving || segments::has(segment, segments::HAS_SIBLING);
                walk_at = select(segment.parent, select(walk_at + 1u, segment.end, leaving), entering);
                continuing {{ break if toured; }}
            }}"
        ),
        "path_down" => format!(
            "var walk_at = segments::load({link}).root;
            loop {{
                let segment = segments::load(walk_at);
                let on_path = segments::leads_to(segment, {link});
                if on_path {{ {step} }}
                walk_at = select(segment.end, walk_at + 1u, on_path);
                continuing {{ break if walk_at > {link}; }}
            }}"
        ),
        "path_up" => format!(
            "var walk_at = {link};
            var is_at_root = false;
            loop {{
                let segment = segments::load(walk_at); {step}
                is_at_root = segments::is_root(segment);
                walk_at = segment.parent;
                continuing {{ break if is_at_root; }}
            }}"
        ),
        _ => return None,
    })
}
