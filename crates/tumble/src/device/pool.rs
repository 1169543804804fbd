//! Buffers that are lent out until the GPU is done with them, so that a steady loop creates none.

use crate::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub const SMALLEST: u64 = 4096;
/// How many small buffers are in flight depends on timing, so enough are made at once.
const SMALL_STOCK: usize = 16;
const MOST_BUFFERS: usize = 64;

#[derive(Default)]
pub struct Pool(Vec<Lease>);

#[derive(Clone)]
pub struct Lease {
    pub buffer: wgpu::Buffer,
    is_free: Arc<AtomicBool>,
}

impl Lease {
    pub fn release(self) {
        self.is_free.store(true, Ordering::Release);
    }

    fn is_free(&self) -> bool {
        self.is_free.load(Ordering::Acquire)
    }
}

/// Sizes go up in steps, so that calls whose size wavers settle on one buffer.
pub fn rounded(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 8).max(SMALLEST))
}

impl Pool {
    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|lease| lease.buffer.size()).sum()
    }

    /// Lends a buffer of at least this size. It is at most twice as large, so that large buffers stay free for large
    /// calls.
    pub fn take(&mut self, bytes: u64, create: impl Fn(u64) -> Result<wgpu::Buffer, Error>) -> Result<Lease, Error> {
        let size = rounded(bytes);
        loop {
            let fits = |lease: &&Lease| lease.is_free() && (size..=2 * size).contains(&lease.buffer.size());
            if let Some(lease) = self.0.iter().filter(fits).min_by_key(|lease| lease.buffer.size()) {
                lease.is_free.store(false, Ordering::Relaxed);
                return Ok(lease.clone());
            }
            // A lease that was dropped without being released belonged to a submit that failed.
            let has_room = self.0.len() < MOST_BUFFERS;
            self.0.retain(|lease| Arc::strong_count(&lease.is_free) > 1 || (has_room && lease.is_free()));
            for _ in 0..if size == SMALLEST { SMALL_STOCK } else { 1 } {
                self.0.push(Lease { buffer: create(size)?, is_free: Arc::new(true.into()) });
            }
        }
    }
}
