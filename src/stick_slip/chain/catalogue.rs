//! Groups the slips of neighbouring blocks into events.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;

use crate::error::Result;
use crate::numerics::memory;
use crate::numerics::scalar::{Real, real};

/// Two events count as ending at the same time if their ends are within this share of the duration.
/// They are then listed in the order of their blocks.
const SAME_END: f64 = 1e-4;

/// An earthquake of a [`Chain`](crate::Chain): slips that touch in space and time.
///
/// A block that slides while its neighbour does belongs to the same event, so two ruptures that
/// meet become one. The event ends when the last of its blocks sticks.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct SlipEvent<T> {
    /// When the first block broke away.
    pub start: T,
    /// The time from then until the last block stuck.
    pub duration: T,
    /// The block that broke away first.
    pub epicenter: usize,
    /// The blocks that slid.
    pub blocks: Range<usize>,
    /// The sum of their slips, with its sign.
    pub moment: T,
}

impl<T: Real> SlipEvent<T> {
    /// The decimal logarithm of the moment's size.
    pub fn magnitude(&self) -> T {
        self.moment.abs().log10()
    }
}

/// One block's slip in one step. Times count from when the chain last stood still, so that a
/// short event keeps its digits after a long wait.
pub(super) struct BlockSlip<T> {
    pub(super) block: usize,
    pub(super) times: Range<T>,
    pub(super) distance: T,
    pub(super) goes_on: bool,
}

/// The start, the end and the rupture of each of a block's slips in one step.
type Touching<T> = [Option<(T, T, usize)>; 2];

/// An event that is under way, or a part that has been merged into one.
#[derive(Clone, Debug)]
struct Rupture<T> {
    times: Range<T>,
    epicenter: usize,
    blocks: Range<usize>,
    moment: T,
    /// The rupture that has absorbed this one, or its own index.
    parent: usize,
}

impl<T: Real> Rupture<T> {
    fn absorb(&mut self, other: &Self) {
        if other.times.start < self.times.start {
            (self.times.start, self.epicenter) = (other.times.start, other.epicenter);
        }
        self.times.end = self.times.end.max(other.times.end);
        self.blocks.start = self.blocks.start.min(other.blocks.start);
        self.blocks.end = self.blocks.end.max(other.blocks.end);
        self.moment += other.moment;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Catalogue<T> {
    ruptures: Vec<Rupture<T>>,
    /// Each sliding block with its rupture, in the blocks' order.
    members: Vec<(usize, usize)>,
    /// A buffer in which the next step builds `members`.
    spare: Vec<(usize, usize)>,
    finished: VecDeque<SlipEvent<T>>,
}

impl<T: Real> Catalogue<T> {
    /// The memory that one sliding block takes in `members` and `spare`.
    pub(super) const BYTES_PER_BLOCK: usize = 2 * size_of::<(usize, usize)>();

    pub(super) fn new() -> Self {
        let (members, spare) = (Vec::new(), Vec::new());
        Self { ruptures: Vec::new(), members, spare, finished: VecDeque::new() }
    }

    /// Makes room to [`record`](Self::record) this many slips.
    pub(super) fn reserve(&mut self, slips: usize) -> Result<()> {
        memory::reserve(&mut self.spare, slips, "the chain")
    }

    /// The earliest event that is over, unless it ends after the time `by`.
    pub(super) fn take_finished(&mut self, by: Option<T>) -> Option<SlipEvent<T>> {
        let event = self.finished.front()?;
        if by.is_some_and(|time| event.start + event.duration > time) {
            return None;
        }
        self.finished.pop_front()
    }

    /// Takes all the slips of one step, in the blocks' order and at most two for each. Their times
    /// count from `epoch`.
    pub(super) fn record(&mut self, slips: impl Iterator<Item = BlockSlip<T>>, epoch: T) {
        let mut earlier = core::mem::take(&mut self.spare);
        core::mem::swap(&mut earlier, &mut self.members);
        let mut known = earlier.drain(..).peekable();
        // The slips of the latest block and of the one before it, each with its rupture.
        let (mut latest, mut slips_of): (usize, [Touching<T>; 2]) =
            (usize::MAX, Default::default());
        let mut any_stopped = false;
        for BlockSlip { block, times, distance, goes_on } in slips {
            if block != latest {
                let before = core::mem::take(&mut slips_of[1]);
                slips_of[0] =
                    if block == latest.wrapping_add(1) { before } else { Default::default() };
            }
            let mut joined =
                known.next_if(|member| member.0 == block).map(|member| self.root(member.1));
            for &(start, end, other) in slips_of[0].iter().flatten() {
                if start <= times.end && times.start <= end {
                    let other = self.root(other);
                    if let Some(own) = joined.replace(other).filter(|&own| own != other) {
                        self.ruptures[own].parent = other;
                        let met = self.ruptures[own].clone();
                        self.ruptures[other].absorb(&met);
                    }
                }
            }
            let rupture = joined.unwrap_or(self.ruptures.len());
            slips_of[1][usize::from(block == latest)] = Some((times.start, times.end, rupture));
            let part = Rupture {
                times,
                epicenter: block,
                blocks: block..block + 1,
                moment: distance,
                parent: rupture,
            };
            match self.ruptures.get_mut(rupture) {
                Some(rupture) => rupture.absorb(&part),
                None => self.ruptures.push(part),
            }
            if goes_on {
                self.members.push((block, rupture));
            }
            (any_stopped, latest) = (any_stopped | !goes_on, block);
        }
        drop(known);
        self.spare = earlier;
        if any_stopped {
            self.close_finished(epoch);
        }
    }

    /// The rupture that has absorbed this one, directly or not: the find of a union-find.
    fn root(&mut self, mut rupture: usize) -> usize {
        while self.ruptures[rupture].parent != rupture {
            let grandparent = self.ruptures[self.ruptures[rupture].parent].parent;
            self.ruptures[rupture].parent = grandparent;
            rupture = grandparent;
        }
        rupture
    }

    /// Keeps the ruptures that still have a sliding block, and hands out the others.
    fn close_finished(&mut self, epoch: T) {
        let mut new_index = alloc::vec![None; self.ruptures.len()];
        let mut kept = Vec::new();
        for member in 0..self.members.len() {
            let root = self.root(self.members[member].1);
            self.members[member].1 = *new_index[root].get_or_insert_with(|| {
                kept.push(Rupture { parent: kept.len(), ..self.ruptures[root].clone() });
                kept.len() - 1
            });
        }
        for (index, rupture) in core::mem::replace(&mut self.ruptures, kept).into_iter().enumerate()
        {
            if rupture.parent == index && new_index[index].is_none() {
                let Rupture { times, epicenter, blocks, moment, .. } = rupture;
                let (start, duration) = (epoch + times.start, times.end - times.start);
                // Events are sorted by their end times, and those that end together by their
                // blocks.
                let latest = start + duration * real(1.0 + SAME_END);
                let later = self
                    .finished
                    .iter()
                    .rev()
                    .take_while(|other| other.start + other.duration > latest)
                    .count();
                self.finished.insert(
                    self.finished.len() - later,
                    SlipEvent { start, duration, epicenter, blocks, moment },
                );
            }
        }
    }
}
