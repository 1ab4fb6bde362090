//! Groups the slips of neighbouring blocks into events.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;

use crate::error::Result;
use crate::numerics::memory;
use crate::numerics::scalar::Real;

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
    /// Room for the members' next version.
    spare: Vec<(usize, usize)>,
    finished: VecDeque<SlipEvent<T>>,
}

impl<T: Real> Catalogue<T> {
    /// The room that one sliding block takes among the members and their next version.
    pub(super) const BYTES_PER_BLOCK: usize = 2 * size_of::<(usize, usize)>();

    pub(super) fn new() -> Self {
        let (members, spare) = (Vec::new(), Vec::new());
        Self { ruptures: Vec::new(), members, spare, finished: VecDeque::new() }
    }

    /// Makes room to [`record`](Self::record) this many slips.
    pub(super) fn reserve(&mut self, slips: usize) -> Result<()> {
        memory::reserve(&mut self.spare, slips, "the chain")
    }

    pub(super) fn take_finished(&mut self) -> Option<SlipEvent<T>> {
        self.finished.pop_front()
    }

    /// Takes all the slips of one step, in the blocks' order. Their times count from `epoch`.
    pub(super) fn record(&mut self, slips: impl Iterator<Item = BlockSlip<T>>, epoch: T) {
        let mut earlier = core::mem::take(&mut self.spare);
        core::mem::swap(&mut earlier, &mut self.members);
        let mut known = earlier.drain(..).peekable();
        let mut last: Option<(usize, usize)> = None;
        let mut any_stopped = false;
        for BlockSlip { block, times, distance, goes_on } in slips {
            let (blocks, parent) = (block..block + 1, self.ruptures.len());
            let part = Rupture { times, epicenter: block, blocks, moment: distance, parent };
            let own = known.next_if(|member| member.0 == block).map(|member| self.root(member.1));
            let adjacent = last.filter(|last| last.0 + 1 == block).map(|last| last.1);
            let rupture = adjacent.or(own).unwrap_or(parent);
            match self.ruptures.get_mut(rupture) {
                Some(rupture) => rupture.absorb(&part),
                None => self.ruptures.push(part),
            }
            if let Some(met) = own.filter(|&own| own != rupture) {
                self.ruptures[met].parent = rupture;
                let met = self.ruptures[met].clone();
                self.ruptures[rupture].absorb(&met);
            }
            if goes_on {
                self.members.push((block, rupture));
            }
            any_stopped |= !goes_on;
            last = Some((block, rupture));
        }
        drop(known);
        self.spare = earlier;
        if any_stopped {
            self.close_finished(epoch);
        }
    }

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
                self.finished.push_back(SlipEvent { start, duration, epicenter, blocks, moment });
            }
        }
    }
}
