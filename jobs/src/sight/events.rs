//! What the sight stage tells the game each frame.

use core::fmt;

use bytemuck::{Pod, Zeroable};
use throng_runtime::Handle;

use crate::base::{AgentId, MAX_AGENTS};

/// A change in what one perceiver knows of one target.
///
/// For each pair, `Seen` and `Lost` alternate, starting with `Seen`. Either agent may have despawned since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SightEvent {
    /// The perceiver.
    pub observer: AgentId,
    /// The target, or the source of a noise or of damage, which is [`AgentId::NONE`] if there was none.
    pub target: AgentId,
    /// What happened.
    pub kind: SightEventKind,
}

/// The kinds of [`SightEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SightEventKind {
    /// A ray reached one of the target's points.
    Seen,
    /// A seen target is seen no longer. The observer now remembers it.
    Lost(LostReason),
    /// A memory ran out, or made room for a newer one.
    Forgotten,
    /// A reported noise reached the observer.
    Heard,
    /// The observer took reported damage from the target.
    Hurt,
}

/// Why a target was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LostReason {
    /// Something stands between the eye and each of its points.
    Blocked,
    /// It left the horizontal or the vertical field of view.
    OutOfCone,
    /// It went beyond the lose-sight range, times its visibility.
    OutOfRange,
    /// It despawned, or stopped being a target.
    Despawned,
    /// A faction, a kind or the faction matrix changed.
    NoLongerWanted,
    /// Nearer visible targets took all the slots.
    Displaced,
    /// The observer despawned, or stopped being a perceiver.
    ObserverRemoved,
}

impl SightEventKind {
    /// `seen`, `lost`, `forgotten`, `heard` or `hurt`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Seen => "seen",
            Self::Lost(_) => "lost",
            Self::Forgotten => "forgotten",
            Self::Heard => "heard",
            Self::Hurt => "hurt",
        }
    }

    /// Every kind, at the number under which it is stored.
    pub(super) const ALL: [Self; 11] = [
        Self::Seen,
        Self::Forgotten,
        Self::Heard,
        Self::Hurt,
        Self::Lost(LostReason::Blocked),
        Self::Lost(LostReason::OutOfCone),
        Self::Lost(LostReason::OutOfRange),
        Self::Lost(LostReason::Despawned),
        Self::Lost(LostReason::NoLongerWanted),
        Self::Lost(LostReason::Displaced),
        Self::Lost(LostReason::ObserverRemoved),
    ];

    #[inline]
    pub(super) fn code(self) -> u16 {
        match self {
            Self::Seen => 0,
            Self::Forgotten => 1,
            Self::Heard => 2,
            Self::Hurt => 3,
            Self::Lost(reason) => 4 + reason as u16,
        }
    }
}

impl fmt::Display for LostReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Blocked => "blocked",
            Self::OutOfCone => "out of cone",
            Self::OutOfRange => "out of range",
            Self::Despawned => "despawned",
            Self::NoLongerWanted => "no longer wanted",
            Self::Displaced => "displaced",
            Self::ObserverRemoved => "observer removed",
        })
    }
}

/// A [`SightEvent`] as it lies in a buffer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredEvent {
    observer: AgentId,
    target: AgentId,
    /// The kind's code in the low byte. Above it, one more than the report that caused it, or 0.
    code: u32,
}

impl StoredEvent {
    pub fn new(observer: AgentId, target: AgentId, kind: SightEventKind) -> Self {
        Self { observer, target, code: kind.code().into() }
    }

    pub fn caused_by(self, report: usize) -> Self {
        Self { code: self.code | (report as u32 + 1) << 8, ..self }
    }

    pub fn cause(&self) -> Option<usize> {
        (self.code as usize >> 8).checked_sub(1)
    }

    pub fn get(&self) -> SightEvent {
        SightEvent {
            observer: self.observer,
            target: self.target,
            kind: SightEventKind::ALL[self.code as usize % 256],
        }
    }
}

/// An event of a look. Room is kept for the worst case, so it is small: the observer is the look's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LookEvent {
    /// From the top: the kind's code in 4 bits, the look's place in its chunk in 6, and the target's slot in 22.
    packed: u32,
    generation: u32,
}

const SLOT_BITS: u32 = 22;
const _: () = assert!(MAX_AGENTS <= 1 << SLOT_BITS && super::schedule::CHUNK_LOOKS <= 64);

impl LookEvent {
    #[inline]
    pub fn new(look: usize, AgentId(target): AgentId, kind: SightEventKind) -> Self {
        let packed = (u32::from(kind.code()) << 6 | look as u32) << SLOT_BITS | target.slot;
        Self { packed, generation: target.generation }
    }

    /// `observers` are those of the event's chunk.
    pub fn get(&self, observers: &[AgentId]) -> SightEvent {
        let slot = self.packed % (1 << SLOT_BITS);
        let rest = (self.packed >> SLOT_BITS) as usize;
        let target = AgentId(Handle { slot, generation: self.generation });
        SightEvent { observer: observers[rest % 64], target, kind: SightEventKind::ALL[rest / 64] }
    }
}
