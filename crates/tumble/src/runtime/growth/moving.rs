//! Carries what lasts from a group's arenas over to roomier ones.

use crate::Error;
use crate::device::download::Wait;
use crate::device::gpu::IN_BROWSER;
use crate::layout::registry::Layout;
use crate::runtime::buffers::Buffers;
use crate::runtime::chunk::Chunk;
use std::ops::Range;
use tumble_shaders::Arena;

/// The most bytes that are on their way to or from the host at once.
const PIECE_BYTES: u64 = 1 << 26;

/// Some bytes of an arena of an old chunk, and where they go in that arena of a new one.
struct Move {
    chunk: usize,
    bytes: Range<u64>,
    to: u64,
}

/// All that one arena of a new chunk takes over. Every old chunk but the last has `old_length` environments.
fn moves(arena: Arena, target: &Chunk, old_length: usize, [old, new]: [&Layout; 2]) -> Vec<Move> {
    let topology = (arena == Arena::Tables).then(|| Move { chunk: 0, bytes: 0..old.header_bytes(arena), to: 0 });
    let start =
        |layout: &Layout, env: usize| layout.header_bytes(arena) + env as u64 / layout.tile * layout.tile_bytes(arena);
    let within_tile = old.moves_to(new, arena);
    let of_tile = |env: usize| {
        let (from, to) = (start(old, env % old_length), start(new, env - target.envs.start));
        within_tile.iter().map(move |(bytes, place)| Move {
            chunk: env / old_length,
            bytes: from + bytes.start..from + bytes.end,
            to: to + place,
        })
    };
    topology.into_iter().chain(target.envs.clone().step_by(old.tile as usize).flat_map(of_tile)).collect()
}

impl Buffers {
    /// If that fails, nothing has changed, unless the device has meanwhile lost the room for the old arenas too. Every
    /// later submit is then an error.
    pub(super) fn move_to(&mut self, layout: Layout) -> Result<(), Error> {
        let programs = self.recompile(&self.topology, &layout)?;
        self.chunks = match self.allocate(&layout, self.chunks.iter().map(Chunk::bytes).sum()) {
            Ok(chunks) => self.copy_to(&chunks, &layout).map(|()| chunks)?,
            Err(_) if self.gpu.has_own_memory() && !IN_BROWSER => self.move_through_host(&layout)?,
            Err(error) => return Err(error),
        };
        (self.layout, self.programs) = (layout, programs);
        Ok(())
    }

    fn copy_to(&self, chunks: &[Chunk], layout: &Layout) -> Result<(), Error> {
        let mut encoder = self.encoder();
        for (target, arena) in chunks.iter().flat_map(|chunk| Arena::ALL.map(|arena| (chunk, arena))) {
            for Move { chunk, bytes, to } in moves(arena, target, self.chunks[0].envs.len(), [&self.layout, layout]) {
                let source = self.chunks[chunk].arena(arena);
                encoder.copy_buffer_to_buffer(source, bytes.start, target.arena(arena), to, bytes.end - bytes.start);
            }
        }
        self.submit(encoder)
    }

    /// For a device that cannot hold the old arenas and the new at once. It waits for the device.
    fn move_through_host(&mut self, layout: &Layout) -> Result<Vec<Chunk>, Error> {
        let of_chunk = |chunk: &Chunk| {
            let read =
                |arena| if arena == Arena::Scratch { Ok(Vec::new()) } else { self.read_whole(chunk.arena(arena)) };
            Arena::ALL.into_iter().map(read).collect::<Result<Vec<_>, _>>()
        };
        let parked = self.chunks.iter().map(of_chunk).collect::<Result<Vec<_>, _>>()?;
        self.chunks.iter().for_each(Chunk::free);
        self.gpu.finish_submits()?;
        self.unpark(&parked, layout).or_else(|error| {
            self.gpu.finish_submits()?;
            self.chunks = self.unpark(&parked, &self.layout)?;
            Err(error)
        })
    }

    fn read_whole(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>, Error> {
        let mut whole = Vec::new();
        whole.try_reserve_exact(buffer.size() as usize).map_err(Error::device)?;
        let mut staging = self.gpu.readback_buffer("an arena", buffer.size().min(PIECE_BYTES))?;
        for start in (0..buffer.size()).step_by(PIECE_BYTES as usize) {
            let (mut encoder, size) = (self.encoder(), PIECE_BYTES.min(buffer.size() - start));
            encoder.copy_buffer_to_buffer(buffer, start, &staging, 0, size);
            let download = self.download(encoder, staging)?;
            pollster::block_on(download.wait(&self.gpu, Wait::Blocking))?;
            download.read(|bytes| whole.extend_from_slice(&bytes[..size as usize]))?;
            staging = download.into_buffer();
        }
        Ok(whole)
    }

    /// New chunks, filled from the bytes of each old chunk's arenas.
    fn unpark(&self, parked: &[Vec<Vec<u8>>], layout: &Layout) -> Result<Vec<Chunk>, Error> {
        let chunks = self.allocate(layout, 0)?;
        for (target, arena) in chunks.iter().flat_map(|chunk| Arena::ALL.map(|arena| (chunk, arena))) {
            let mut whole = Vec::new();
            for Move { chunk, bytes, to } in moves(arena, target, self.chunks[0].envs.len(), [&self.layout, layout]) {
                whole.resize(to as usize, 0);
                whole.extend_from_slice(&parked[chunk][arena as usize][bytes.start as usize..bytes.end as usize]);
            }
            for (start, piece) in (0..).step_by(PIECE_BYTES as usize).zip(whole.chunks(PIECE_BYTES as usize)) {
                self.gpu.catching(|| self.gpu.queue().write_buffer(target.arena(arena), start, piece))?;
                self.gpu.finish_submits()?;
            }
        }
        Ok(chunks)
    }
}
