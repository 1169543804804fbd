//! Readback that spans frames.

use super::decode::FromWords;
use super::{Answer, Decode, Query, Question};
use crate::api::state::GroupState;
use crate::device::download::{Download, STAMP_BYTES, Wait};
use crate::device::pool::Lease;
use crate::pack::slot_map::SlotMap;
use crate::runtime::data::DeviceData;
use crate::runtime::group::Group;
use crate::runtime::selection::Index;
use crate::{Envs, Error, Gpu, Simulation, State};
use std::sync::Arc;
use tumble_shaders::contract::Status as RawStatus;

/// One group's bytes on their way to the host.
struct Parcel {
    download: Download,
    lease: Lease,
}

/// It reads the parcels where they are mapped, since most of a list's room is empty.
type Decoder<T> = Box<dyn FnOnce(&[wgpu::BufferView]) -> Result<T, Error> + Send + Sync>;

/// A state or an answer that is on its way to the host. It borrows nothing, and the simulation goes on meanwhile. Its
/// handles are those of the moment at which it was requested.
///
/// ```
/// use tumble::{Gpu, Simulation, catalogue};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(3), 1)?;
/// sim.step(2)?;
/// let ticket = sim.request_state(..)?;
/// while !ticket.is_ready() {
///     sim.step(1)?;
/// }
/// assert_eq!(ticket.take()?.status(0)?.steps, 2);
/// # Ok::<(), tumble::Error>(())
/// ```
#[must_use = "the events that it has taken are lost with it"]
pub struct Ticket<T> {
    gpu: Gpu,
    parcels: Vec<Parcel>,
    decode: Decoder<T>,
}

impl<T> Ticket<T> {
    /// Whether [`Ticket::take`] would return at once.
    pub fn is_ready(&self) -> bool {
        let has_failed = self.gpu.device().poll(wgpu::PollType::Poll).is_err() || self.gpu.check().is_err();
        has_failed || self.parcels.iter().all(|parcel| parcel.download.is_done())
    }

    /// Returns the result, and waits for it if it is not ready. That is an error if it was requested in a recording whose
    /// encoder has not been submitted.
    pub fn take(self) -> Result<T, Error> {
        pollster::block_on(self.receive(Wait::Blocking))
    }

    /// Like [`Ticket::take`], without blocking.
    pub async fn take_async(self) -> Result<T, Error> {
        self.receive(Wait::InBackground).await
    }

    async fn receive(self, wait: Wait) -> Result<T, Error> {
        for parcel in &self.parcels {
            parcel.download.wait(&self.gpu, wait).await?;
        }
        let decoded =
            (self.decode)(&self.parcels.iter().map(|own| own.download.view()).collect::<Result<Vec<_>, _>>()?);
        for Parcel { download, lease } in self.parcels {
            download.into_buffer();
            lease.release();
        }
        decoded
    }
}

impl<T> std::fmt::Debug for Ticket<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Ticket").finish_non_exhaustive()
    }
}

impl Group {
    fn lease(&mut self, bytes: u64) -> Result<Lease, Error> {
        let gpu = self.buffers.gpu.clone();
        gpu.count_readback(bytes);
        self.buffers
            .staging
            .parcels
            .take(bytes + STAMP_BYTES, |size| gpu.buffer("a ticket", size, wgpu::BufferUsages::MAP_READ))
    }

    /// Sends a buffer to the host, once `fill` has recorded its last copies.
    fn send(
        &mut self,
        lease: Lease,
        fill: impl FnOnce(&Self, &mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Parcel, Error> {
        let download = self.queue(|group, encoder| {
            fill(group, encoder, &lease.buffer);
            Ok(group.buffers.download_after(encoder, lease.buffer.clone()))
        })?;
        Ok(Parcel { download, lease })
    }
}

/// How one group's parcel holds an answer: a row of results for each row of the call, and then its environments' statuses.
struct Packing {
    first_env: usize,
    /// Each environment of the group with its row; and the number of rows.
    envs: Vec<(usize, usize)>,
    rows: usize,
    slot_map: Arc<SlotMap>,
    row_words: usize,
}

fn unpack<T: FromWords>(
    index: Index,
    packings: &[Packing],
    parcels: &[wgpu::BufferView],
    is_list: bool,
    most_overlaps: Option<u32>,
) -> Result<Answer<T>, Error> {
    let (parcels, none) =
        (Vec::from_iter(parcels.iter().map(|bytes| bytemuck::cast_slice::<_, u32>(bytes))), SlotMap::default());
    let (mut fetched, mut behind) = (vec![(&[][..], &none); index.held.len()], Vec::new());
    for (Packing { first_env, envs, rows, slot_map, row_words }, words) in packings.iter().zip(&parcels) {
        let statuses = words[rows * row_words..].chunks_exact(size_of::<RawStatus>() / 4);
        for (&(env, row), status) in envs.iter().zip(statuses) {
            let results = &words[row * row_words..][..*row_words];
            if most_overlaps.is_some_and(|most| results[0] > most) {
                let (item, reason) =
                    (format!("environment {}", first_env + env), "raise Probes::most_overlaps to that");
                return Err(Error::invalid(item, "the number of overlaps", results[0], reason));
            }
            fetched[index.row(first_env + env)?] = (results, slot_map);
            let status: RawStatus = bytemuck::pod_read_unaligned(bytemuck::cast_slice(status));
            behind.extend((status.stalled != 0).then_some(first_env + env));
        }
    }
    let mut answer = Answer::new(index, &fetched, is_list);
    answer.behind = behind;
    Ok(answer)
}

/// # Tickets
///
/// A request is queued like a step, in a [recording](Simulation::record) too, and never waits.
impl Simulation {
    /// Like [`Simulation::read_envs`], for a result that comes later.
    pub fn request_state(&mut self, envs: impl Into<Envs>) -> Result<Ticket<State>, Error> {
        let (index, selection) = Index::new(envs.into(), self.env_count())?;
        let (mut parcels, mut packings) = (Vec::new(), Vec::new());
        for (group, envs) in self.parts(&selection) {
            let group = &mut self.groups[group];
            let lease = group.lease(group.state_bytes(&envs))?;
            parcels.push(group.send(lease, |group, encoder, target| group.copy_state(&envs, encoder, target))?);
            packings.push((envs.rows.start, envs.len(), group.slot_map.clone()));
        }
        let decode = move |all: &[wgpu::BufferView]| {
            let part = |((first, envs, slot_map), bytes): (_, &wgpu::BufferView)| {
                (first, GroupState::from_bytes(slot_map, envs, bytes))
            };
            Ok(State { index, parts: packings.into_iter().zip(all).map(part).collect() })
        };
        Ok(Ticket { gpu: self.gpu().clone(), parcels, decode: Box::new(decode) })
    }

    /// Like [`Simulation::query`], for an answer that comes later.
    pub fn request<T: Decode + 'static>(
        &mut self,
        envs: impl Into<Envs>,
        query: &Query<T>,
    ) -> Result<Ticket<Answer<T>>, Error> {
        let (question, mut tasks) = (&query.0, Vec::new());
        let (index, selection) = self.rows_for(envs.into(), question)?;
        let most_overlaps =
            if let Question::Overlaps(probing) = question { Some(probing.most_overlaps()) } else { None };
        for (group, envs) in self.parts(&selection) {
            self.groups[group].recover()?;
            question.prepare(&mut self.groups[group], &envs)?;
            tasks.push((group, envs, question.task(&self.groups[group], T::WIDTH, most_overlaps)?));
        }
        let (mut parcels, mut packings) = (Vec::new(), Vec::new());
        for (group, envs, task) in tasks {
            let (group, size) = (&mut self.groups[group], 4 * (envs.rows.end * task.result_words) as u64);
            let lease = group.lease(size + (envs.len() * size_of::<RawStatus>()) as u64)?;
            group.deliver(&task, &envs, Some(&DeviceData { buffer: lease.buffer.clone(), offset: 0, size }))?;
            if matches!(question, Question::Events { .. }) {
                group.take_events(&envs, u32::MAX)?;
            }
            parcels
                .push(group.send(lease, |group, encoder, target| group.copy_statuses(&envs, encoder, (target, size)))?);
            let (first_env, slot_map) = (group.first_env, group.slot_map.clone());
            packings.push(Packing {
                first_env,
                envs: envs.pairs().collect(),
                rows: envs.rows.end,
                slot_map,
                row_words: task.result_words,
            });
        }
        let is_list = question.is_list();
        let decode = move |all: &[wgpu::BufferView]| unpack(index, &packings, all, is_list, most_overlaps);
        Ok(Ticket { gpu: self.gpu().clone(), parcels, decode: Box::new(decode) })
    }
}
