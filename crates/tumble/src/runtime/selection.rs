//! Choices of environments.

use crate::Error;
use crate::runtime::data::DeviceData;
use std::ops::Range;

/// A choice of environments. It converts from:
///
/// - `..`, an index or a range;
/// - a slice, array or vector of indices;
/// - a mask: a slice, array or vector with a `bool` for each environment;
/// - a mask on the GPU: a `&wgpu::Buffer` or a `wgpu::BufferSlice` with a `u32` for each, of which 0 leaves it out.
///
/// Values that go with the choice have a *row* for each index or member of the range, in order. With a mask they have
/// one for every environment, chosen or not.
///
/// Reads, answers and snapshots have the chosen environments in that order too. Their lists may repeat an index, but
/// one that goes with values or a buffer may not.
///
/// ```no_run
/// # let scene = tumble::catalogue::pyramid(2);
/// # let mut sim = tumble::Simulation::new(&tumble::Gpu::new()?, &scene, 4)?;
/// sim.reset(..)?;
/// sim.reset(1..3)?;
/// sim.reset([3, 0])?;
/// sim.reset([true, false, false, true])?;
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Envs(Choice);

#[derive(Clone, Debug)]
enum Choice {
    All,
    Range(Range<usize>),
    List(Vec<usize>),
    Mask(Vec<bool>),
    DeviceMask(Option<Range<usize>>, DeviceData),
}

impl Envs {
    /// A mask on the GPU for only a range of the environments, such as one group's.
    pub fn masked(envs: Range<usize>, mask: wgpu::BufferSlice) -> Self {
        Self(Choice::DeviceMask(Some(envs), mask.into()))
    }
}

macro_rules! envs_from {
    ($($(const $length:ident:)? |$value:ident: $type:ty| $choice:expr;)*) => {$(
        impl$(<const $length: usize>)? From<$type> for Envs {
            fn from($value: $type) -> Self {
                Self($choice)
            }
        }
    )*};
}

envs_from! {
    |_all: std::ops::RangeFull| Choice::All;
    |range: Range<usize>| Choice::Range(range);
    |env: usize| Choice::List(vec![env]);
    |list: Vec<usize>| Choice::List(list);
    |list: &Vec<usize>| Choice::List(list.clone());
    |list: &[usize]| Choice::List(list.into());
    const N: |list: [usize; N]| Choice::List(list.into());
    |mask: Vec<bool>| Choice::Mask(mask);
    |mask: &Vec<bool>| Choice::Mask(mask.clone());
    |mask: &[bool]| Choice::Mask(mask.into());
    const N: |mask: [bool; N]| Choice::Mask(mask.into());
    |mask: &wgpu::Buffer| Choice::DeviceMask(None, mask.into());
    |mask: wgpu::BufferSlice<'_>| Choice::DeviceMask(None, mask.into());
}

/// Chosen environments, checked, each with its row.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Every chosen row is among these.
    pub rows: Range<usize>,
    pub chosen: Chosen,
    /// A mask on the GPU, with a word for each row from row 0.
    pub mask: Option<DeviceData>,
}

#[derive(Clone, Debug)]
pub enum Chosen {
    /// The environment of the first row. The rest follow it.
    Run(usize),
    /// Environment and row, by rising row.
    List(Vec<(usize, usize)>),
}

pub fn out_of_range(env: usize, env_count: usize) -> Error {
    Error::invalid("environment", "the index", env, format!("it must be below {env_count}, the size of the batch"))
}

impl Selection {
    pub fn run(envs: Range<usize>) -> Self {
        Self { rows: 0..envs.len(), chosen: Chosen::Run(envs.start), mask: None }
    }

    fn list(rows: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        Self { rows: 0..rows, chosen: Chosen::List(pairs.collect()), mask: None }
    }

    pub fn new(Envs(choice): Envs, env_count: usize) -> Result<Self, Error> {
        let run = |envs: Range<usize>| match envs {
            _ if !envs.is_empty() && envs.end > env_count => Err(out_of_range(envs.end - 1, env_count)),
            _ => Ok(Self::run(envs)),
        };
        match choice {
            Choice::All => run(0..env_count),
            Choice::Range(envs) => run(envs),
            Choice::List(list) => {
                let mut sorted = list.clone();
                sorted.sort_unstable();
                if let Some(&last) = sorted.last().filter(|&&last| last >= env_count) {
                    return Err(out_of_range(last, env_count));
                }
                if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                    return Err(Error::invalid("environment", "the index", pair[0], "it must be listed only once"));
                }
                Ok(Self::list(list.len(), list.into_iter().zip(0..)))
            }
            Choice::Mask(mask) if mask.len() != env_count => {
                let reason = format!("it must be {env_count}, the size of the batch");
                Err(Error::invalid("the mask", "its length", mask.len(), reason))
            }
            Choice::Mask(mask) => {
                Ok(Self::list(env_count, (0..env_count).filter(|&env| mask[env]).map(|env| (env, env))))
            }
            Choice::DeviceMask(envs, mask) => {
                let selection = run(envs.unwrap_or(0..env_count))?;
                mask.check("the mask", selection.rows.len(), wgpu::BufferUsages::COPY_SRC)?;
                Ok(Self { mask: Some(mask), ..selection })
            }
        }
    }

    pub fn len(&self) -> usize {
        match &self.chosen {
            Chosen::Run(_) => self.rows.len(),
            Chosen::List(list) => list.len(),
        }
    }

    /// Each environment with its row. A mask on the GPU may yet leave some out.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.len()).map(|index| match &self.chosen {
            Chosen::Run(first) => (first + index, self.rows.start + index),
            Chosen::List(list) => list[index],
        })
    }

    /// Whether it surely holds every one of this many environments.
    pub fn covers(&self, env_count: usize) -> bool {
        self.mask.is_none() && self.len() == env_count
    }

    fn of_pairs(&self, list: Vec<(usize, usize)>) -> Option<Self> {
        let rows = list.first()?.1..list.last()?.1 + 1;
        Some(Self { rows, chosen: Chosen::List(list), mask: self.mask.clone() })
    }

    /// The part whose rows pass a test.
    pub fn filtered(&self, passes: impl Fn(usize) -> bool) -> Option<Self> {
        if self.len() > 0 && self.pairs().all(|(_, row)| passes(row)) {
            return Some(self.clone());
        }
        self.of_pairs(self.pairs().filter(|&(_, row)| passes(row)).collect())
    }

    /// The part in a group, with environments counted from the group's first.
    pub fn within(&self, envs: Range<usize>) -> Option<Self> {
        match &self.chosen {
            &Chosen::Run(first) => {
                let (start, end) = (first.max(envs.start), (first + self.rows.len()).min(envs.end));
                let rows = (start < end).then(|| self.rows.start + start - first..self.rows.start + end - first)?;
                Some(Self { rows, chosen: Chosen::Run(start - envs.start), mask: self.mask.clone() })
            }
            Chosen::List(list) => {
                let inside = list.iter().filter(|(env, _)| envs.contains(env));
                self.of_pairs(inside.map(|&(env, row)| (env - envs.start, row)).collect())
            }
        }
    }

    /// The part of the selection that lies within a range of rows.
    pub fn with_rows(&self, rows: Range<usize>) -> Option<Self> {
        let rows = rows.start.max(self.rows.start)..rows.end.min(self.rows.end);
        match &self.chosen {
            _ if rows.is_empty() => None,
            Chosen::Run(first) => {
                Some(Self { chosen: Chosen::Run(first + rows.start - self.rows.start), rows, mask: self.mask.clone() })
            }
            Chosen::List(list) => {
                let [start, end] = [rows.start, rows.end].map(|edge| list.partition_point(|&(_, row)| row < edge));
                self.of_pairs(list[start..end].to_vec())
            }
        }
    }

    /// Parts that each span at most so many rows.
    pub fn pieces(&self, rows: usize) -> impl Iterator<Item = Self> {
        self.rows.clone().step_by(rows).filter_map(move |first| self.with_rows(first..first.saturating_add(rows)))
    }

    /// The runs of neighbouring environments that have neighbouring rows: the first of each, and the length.
    pub fn runs(&self) -> Vec<(usize, usize, usize)> {
        match &self.chosen {
            &Chosen::Run(first) => vec![(first, self.rows.start, self.rows.len())],
            Chosen::List(list) => {
                let runs = list.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b);
                runs.map(|run| (run[0].0, run[0].1, run.len())).collect()
            }
        }
    }
}

/// The environments that the host asks for. Each is fetched once, and they are held in rising order.
#[derive(Clone, Debug)]
pub struct Index {
    /// The environments as they were listed.
    pub envs: Vec<usize>,
    /// The environments in rising order, without repeats.
    pub held: Vec<usize>,
    env_count: usize,
}

impl Index {
    /// Makes the index, and the selection of environments to fetch, which has no spare rows.
    pub fn new(Envs(choice): Envs, env_count: usize) -> Result<(Self, Selection), Error> {
        let envs = match choice {
            Choice::List(list) => list,
            Choice::DeviceMask(..) => {
                let reason = "it must be on the host to choose what the host receives";
                return Err(Error::invalid("the mask", "its place", "the GPU", reason));
            }
            _ => Selection::new(Envs(choice), env_count)?.pairs().map(|(env, _)| env).collect(),
        };
        let index = Self { env_count, ..Self::of(envs) };
        let selection = match index.held[..] {
            [.., last] if last >= env_count => return Err(out_of_range(last, env_count)),
            [first, .., last] if last - first < index.held.len() => Selection::run(first..last + 1),
            _ => Selection::list(index.held.len(), index.held.iter().copied().zip(0..)),
        };
        Ok((index, selection))
    }

    /// An index of environments that is not checked against the size of a batch.
    pub fn of(envs: Vec<usize>) -> Self {
        let mut held = envs.clone();
        held.sort_unstable();
        held.dedup();
        Self { envs, held, env_count: usize::MAX }
    }

    /// Where each listed environment is among those held.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.envs.iter().filter_map(|&env| self.row(env).ok())
    }

    /// Where an environment is among those held.
    pub fn row(&self, env: usize) -> Result<usize, Error> {
        if env >= self.env_count {
            return Err(out_of_range(env, self.env_count));
        }
        if self.held.len() == self.env_count {
            return Ok(env);
        }
        let unread = |_| Error::invalid("environment", "the index", env, "it was not among those read");
        self.held.binary_search(&env).map_err(unread)
    }

    /// The part that holds an environment and its row there, among parts that each come with their first row.
    pub fn find<'a, T>(&self, parts: &'a [(usize, T)], env: usize) -> Result<(&'a T, usize), Error> {
        let row = self.row(env)?;
        let (first, part) = &parts[parts.partition_point(|(first, _)| *first <= row) - 1];
        Ok((part, row - first))
    }
}
